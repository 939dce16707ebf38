import { expect, test } from "./lab.js";

test("the report has the source and the results, to copy and to print", async ({ lab }) => {
  await lab.example("Add two numbers");
  await lab.press("Run");
  await expect(lab.status).toContainText("The program");
  await lab.press("Report");
  const paper = lab.page.getByRole("region", { name: "The report" });
  await expect(paper).toContainText("add ax, second");
  await expect(paper).toContainText("0609");

  await lab.page.evaluate(() =>
    addEventListener(
      "copy",
      ({ clipboardData }) => (window.copied = ["text/html", "text/plain"].map((type) => clipboardData.getData(type))),
    ),
  );
  await lab.press("Copy");
  const [html, text] = await lab.page.evaluate(() => window.copied);
  expect(html).toContain("<table");
  expect(text).toContain("0609");

  await lab.page.emulateMedia({ media: "print" });
  await expect(paper).toBeVisible();
  await expect(lab.editor).toBeHidden();
  await expect(lab.button("Copy")).toBeHidden();
});

test("the screen's text can be selected", async ({ lab }) => {
  await lab.press("Run", "As text, to read or copy");
  await expect(lab.status).toContainText("The program");
  await lab.screen.dblclick({ position: { x: 20, y: 15 } });
  expect(await lab.page.evaluate(() => getSelection().toString())).toBe("Hello");
});

test("a screenshot is a PNG of the screen", async ({ lab }) => {
  await lab.press("Run");
  await expect(lab.status).toContainText("The program");
  const { name, bytes } = await lab.download("More", "Save a screenshot");
  expect([name, bytes.toString("latin1", 1, 4), bytes.readUInt32BE(16)]).toEqual(["Hello, world.png", "PNG", 720]);
});

test("one source is downloaded as it was typed", async ({ lab }) => {
  await lab.write("org 100h ; año\nret\n");
  const { name, bytes } = await lab.download("Files", "Download main.asm");
  expect([name, bytes.toString()]).toEqual(["main.asm", "org 100h ; año\nret\n"]);
});
