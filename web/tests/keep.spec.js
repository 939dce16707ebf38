import { readFileSync } from "node:fs";
import { strFromU8, unzipSync, zipSync } from "fflate";
import { expect, printing, test } from "./lab.js";

test("work is there after a reload", async ({ lab }) => {
  await lab.write(printing("kept"));
  await lab.saved();
  await lab.open();
  await lab.press("Run");
  await expect(lab.screen).toHaveText("kept");
});

test("a deleted project comes back, even after a reload", async ({ lab }) => {
  await lab.write(printing("precious"));
  await lab.name.click();
  await lab.submit("This project", "Lab 3");
  await lab.press("Delete Lab 3");
  await expect(lab.name).toHaveText("Hello, world");
  await lab.open();
  await lab.name.click();
  await lab.page.getByText("Deleted projects").click();
  await lab.press("Restore", "Lab 3");
  await expect(lab.editor).toContainText("precious");
});

test("a deleted file comes back", async ({ lab }) => {
  await lab.write(printing("precious"));
  await lab.press("Files", "Delete main.asm", "Undo", "Close");
  await expect(lab.editor).toContainText("precious");
});

test("two tabs that edit one project keep both versions", async ({ lab }) => {
  await lab.write(printing("common"));
  await lab.saved();
  const other = await lab.anotherTab();
  await other.write(printing("second tab"));
  await other.saved();
  await lab.write(printing("first tab"));
  await expect(lab.notices).toContainText("Another tab has changed this project");
  await lab.saved();
  await lab.open();
  await expect(lab.editor).toContainText("first tab");
  await lab.name.click();
  await lab.press("Hello, world");
  await expect(lab.editor).toContainText("second tab");
});

for (const [error, words] of [
  ["QuotaExceededError", "storage is full"],
  ["SecurityError", "forbids storage"],
]) {
  test(`the page says that ${words}, and the work can be downloaded`, async ({ lab }) => {
    await lab.page.evaluate((name) => {
      IDBObjectStore.prototype.put = () => {
        throw new DOMException("refused", name);
      };
    }, error);
    await lab.write(printing("rescued"));
    await expect(lab.page.getByRole("alert")).toContainText(words);
    const { bytes } = await lab.download("Download");
    expect(strFromU8(unzipSync(bytes)["main.asm"])).toBe(printing("rescued"));
  });
}

test("a project goes out as a zip, and comes in again with its settings", async ({ lab }) => {
  await lab.example("An assignment");
  await lab.press("More", "Settings");
  await lab.page.getByLabel("Keys to type at the start").fill("8<Enter>");
  await lab.press("Close");
  const { bytes } = await lab.download("More", "Download the project");
  expect(Object.keys(unzipSync(bytes))).toEqual(expect.arrayContaining(["main.asm", "square.toml"]));
  await lab.example("Add two numbers");
  await lab.openFiles({ "sent.zip": bytes });
  await expect(lab.name).toHaveText("An assignment");
  await lab.press("Run");
  await expect(lab.screen).toContainText("Its square is 16");
});

test("a source that is dropped on the page opens, however Notepad saved it", async ({ lab }) => {
  const bytes = [...Buffer.from(`\uFEFF${printing("dropped").replaceAll("\n", "\r\n")}`, "utf16le")];
  const dataTransfer = await lab.page.evaluateHandle((content) => {
    const transfer = new DataTransfer();
    transfer.items.add(new File([new Uint8Array(content)], "Lab 1.ASM"));
    return transfer;
  }, bytes);
  await lab.editor.dispatchEvent("drop", { dataTransfer });
  await expect(lab.name).toHaveText("Lab 1");
  await lab.press("Run");
  await expect(lab.screen).toHaveText("dropped");
});

for (const [name, content, words] of [
  ["essay.pdf", () => "%PDF-1.7\0", "essay.pdf is not a program"],
  ["cut.zip", () => "PK\x03\x04 and no more", "not a whole zip file"],
  ["bomb.zip", () => zipSync({ "a.asm": new Uint8Array(40 << 20) }, { level: 1 }), "32 MiB"],
]) {
  test(`${name} is refused with its cause, and the open project stays`, async ({ lab }) => {
    await lab.write(printing("mine"));
    await lab.openFiles({ [name]: content() });
    await expect(lab.notices).toContainText(words);
    await expect(lab.editor).toContainText("mine");
  });
}

test("a project saved in version 1 opens whole", async ({ lab }) => {
  const record = JSON.parse(
    readFileSync(new URL("../../tests/fixtures/v1/saved-project.json", import.meta.url), "utf8"),
  );
  await lab.page.evaluate(async (saved) => {
    for (const file of saved.project.files) if (file.bytes) file.bytes = new Uint8Array(file.bytes);
    const database = await new Promise(
      (resolve) => (indexedDB.open("lab86", 1).onsuccess = (event) => resolve(event.target.result)),
    );
    const transaction = database.transaction("projects", "readwrite");
    transaction.objectStore("projects").put(saved);
    await new Promise((resolve) => (transaction.oncomplete = resolve));
  }, record);
  await lab.open();
  await expect(lab.name).toHaveText("Version 1");
  await lab.moveTo("Run", "ret");
  await expect(lab.screen).toHaveText("k from a file");
  await lab.press("Files");
  await lab.page.getByText("Deleted and replaced files").click();
  await expect(lab.dialog).toContainText("old.asm");
});

test("edits that could not be saved outlive the making of room", async ({ lab }) => {
  await lab.write(printing("old"));
  await lab.saved();
  await lab.example("Add two numbers");
  await lab.write(printing("spare"));
  await lab.saved();
  await lab.name.click();
  await lab.press("Hello, world");
  await expect(lab.editor).toContainText("old");
  await lab.page.evaluate(() => {
    const { put } = IDBObjectStore.prototype;
    IDBObjectStore.prototype.put = function (record) {
      if (!record.isDeleted) throw new DOMException("refused", "QuotaExceededError");
      IDBObjectStore.prototype.put = put;
      return put.call(this, record);
    };
  });
  await lab.write(printing("newer"));
  await expect(lab.page.getByRole("alert")).toContainText("storage is full");
  await lab.name.click();
  await lab.press("Add two numbers");
  await expect(lab.editor).toContainText("spare");
  await lab.name.click();
  await lab.press("Delete Add two numbers");
  await expect(lab.editor).toContainText("newer");
});

test("a renamed file keeps its extension, and what can be undone", async ({ lab }) => {
  await lab.write(printing("mistake"));
  await lab.press("Files", "Rename main.asm");
  await lab.page.keyboard.type("lab1\n");
  await lab.press("Close");
  await expect(lab.page.getByRole("tab", { name: "lab1.asm" })).toBeVisible();
  await lab.editor.press("Control+z");
  await expect(lab.editor).toContainText("Hello, world!");
});

test("files cannot be added past the size that a project's zip may have", async ({ lab }) => {
  await lab.press("Files");
  for (const [name, words] of [
    ["one.bin", "Added one.bin"],
    ["two.bin", "32 MiB"],
  ]) {
    const chooser = lab.page.waitForEvent("filechooser");
    await lab.press("Add files");
    await (await chooser).setFiles({ name, mimeType: "", buffer: Buffer.alloc(17 << 20) });
    await expect(lab.notices).toContainText(words);
  }
});
