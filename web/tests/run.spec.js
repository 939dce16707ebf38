import { expect, printing, test } from "./lab.js";

test("a program waits for keys, and gets them", async ({ lab }) => {
  await lab.example("Read a number");
  await lab.press("Run");
  await expect(lab.status).toHaveText("Waiting for a key.");
  await lab.type("21\n");
  await expect(lab.screen).toContainText("Twice that is 42");
});

test("a program sees a key go down and come up", async ({ lab }) => {
  const awaiting = (label, code) =>
    `${label}: in al, 60h\ncmp al, ${code}\njne ${label}\nmov dl, '${label[0]}'\nmov ah, 2\nint 21h\n`;
  await lab.run(`org 100h\n${awaiting("down", "4Bh")}${awaiting("up", "0CBh")}ret\n`);
  await lab.type("");
  await lab.page.keyboard.down("ArrowLeft");
  await expect(lab.screen).toHaveText("d");
  await lab.page.keyboard.up("ArrowLeft");
  await expect(lab.screen).toHaveText("du");
});

test("the mouse draws where it is pressed", async ({ lab }) => {
  await lab.run(`org 100h
    mov ax, 13h
    int 10h
    xor ax, ax
    int 33h
    poll: mov ax, 3
    int 33h
    test bx, 1
    jz poll
    shr cx, 1
    mov ax, 0C04h
    mov bh, 0
    int 10h
    jmp poll`);
  const canvas = lab.page.locator("canvas");
  await expect(canvas).toHaveAttribute("width", "320");
  const { x, y, width, height } = await canvas.boundingBox();
  await lab.page.mouse.move(x + (width * 80.5) / 320, y + (height * 150.5) / 200);
  await lab.page.mouse.down();
  await expect.poll(() => lab.colourAt(80, 150)).toEqual([170, 0, 0]);
});

test("the speaker sounds, unless it is muted", async ({ lab }) => {
  await lab.page.evaluate(() => {
    const { start } = AudioBufferSourceNode.prototype;
    window.loudest = 0;
    AudioBufferSourceNode.prototype.start = function (...times) {
      window.loudest = Math.max(window.loudest, ...this.buffer.getChannelData(0));
      start.apply(this, times);
    };
  });
  const loudestOfARun = async () => {
    await lab.example("Interrupts and sound");
    await lab.press("Run");
    await expect(lab.screen).toContainText("CDE");
    return lab.page.evaluate(() => window.loudest);
  };
  await lab.press("Mute");
  expect(await loudestOfARun()).toBe(0);
  await lab.press("Mute");
  expect(await loudestOfARun()).toBeGreaterThan(0.01);
});

test("a device is driven through its port", async ({ lab }) => {
  await lab.example("Traffic lights");
  await lab.press("Run");
  await lab.tab("Devices");
  await expect(lab.pane).toHaveText("lights1105");
});

test("a program reads the project's files, and what it writes can be kept", async ({ lab }) => {
  const copy = `org 100h
    mov ax, 3D00h
    mov dx, offset from
    int 21h
    mov bx, ax
    mov ah, 3Fh
    mov cx, 4
    mov dx, offset room
    int 21h
    mov ah, 3Ch
    xor cx, cx
    mov dx, offset onto
    int 21h
    mov bx, ax
    mov ah, 40h
    mov cx, 4
    mov dx, offset room
    int 21h
    ret
    from db 'in.txt', 0
    onto db 'out.txt', 0
    room db 4 dup(?)`;
  await lab.openFiles({ "copy.asm": copy, "in.txt": "seed and more" });
  await expect(lab.editor).toContainText("3D00h");
  await lab.press("Run");
  await lab.tab("Output");
  await expect(lab.pane.getByRole("region", { name: /out.txt/i }).locator("pre")).toHaveText("seed");
  await lab.press("Keep in the project");
  await expect(lab.page.getByRole("tab", { name: /out.txt/i })).toBeVisible();
});

test("a built program runs without its source", async ({ lab }) => {
  await lab.write(printing("built"));
  const { name, bytes } = await lab.download("More", "Download the built program");
  expect([name, bytes.toString("latin1")]).toEqual([
    "main.com",
    "\xBA\x08\x01\xB4\x09\xCD\x21\xC3built$\xB8\x00\x4C\xCD\x21",
  ]);
  await lab.openFiles({ "given.com": bytes });
  await expect(lab.name).toHaveText("given");
  await lab.press("Run");
  await expect(lab.screen).toHaveText("built");
});

test("a built program at full speed can be wound back, and says why it cannot step over", async ({ lab }) => {
  await lab.openFiles({ "count.com": [0x40, 0xeb, 0xfd] });
  await expect(lab.name).toHaveText("count");
  await lab.page.getByLabel("Speed").first().selectOption("Full speed");
  await lab.press("Run");
  await expect(lab.page.getByLabel("Timeline")).toBeVisible();
  await lab.press("Pause");
  await expect(lab.button("Continue")).toBeVisible();
  await lab.press("Over");
  await expect(lab.notices).toContainText("choose another speed");
  await lab.page.getByLabel("Timeline").press("Home");
  await lab.shows("AX", "0000");
});

test("Run after an edit starts the new program, though the old one has not ended", async ({ lab }) => {
  await lab.run("org 100h\nspin: inc ax\njmp spin\n");
  await expect(lab.status).toHaveText("Running…");
  await lab.run(printing("new"));
  await expect(lab.screen).toHaveText("new");
});

test("a program with no ending stops after its last line, and a warning is given once", async ({ lab }) => {
  await lab.run(".model small\n.stack\n.code\nmov ax, 5\nadd ax, 7\nend\n");
  await expect(lab.status).toContainText("runs off the end");
  await lab.shows("AX", "000C");
  await expect(lab.problems.getByRole("listitem")).toContainText(["no start address", "the dialect emu8086"]);
  await expect(lab.problems.getByRole("listitem")).toHaveCount(2);
});

test("Stop ends an endless loop at full speed, and says where it was", async ({ lab }) => {
  await lab.page.getByLabel("Speed").first().selectOption("Full speed");
  await lab.run("org 100h\ncli\nspin: jmp spin\n");
  await expect(lab.status).toHaveText("Running…");
  await lab.press("Stop");
  await expect(lab.nextLine).toHaveText("spin: jmp spin");
});

test("a macro without end leaves the page usable", async ({ lab }) => {
  await lab.run("bits 16\n%rep 1000000\n%rep 1000000\n%assign i 1\n%endrep\n%endrep\n");
  await lab.button("Stop").dispatchEvent("click");
  await lab.run(printing("alive"));
  await expect(lab.screen).toHaveText("alive");
  await expect(lab.problems).toBeHidden();
});

test("what a program prints stays text", async ({ lab }) => {
  const markup = "<img src=x onerror=alert(1)><b id=guest>";
  await lab.run(printing(markup));
  await expect(lab.screen).toHaveText(markup);
  await lab.press("Report");
  await expect(lab.dialog).toContainText(markup);
  await expect(lab.page.locator("#guest")).toHaveCount(0);
});
