import { expect, test } from "./lab.js";

const CALLING =
  "org 100h\nmov ax, 1\ncall double\ncall double\nmov total, ax\nret\ndouble proc\nadd ax, ax\nnop\nret\ndouble endp\ntotal dw 0\n";

test("a step marks what it changed, and Back undoes it", async ({ lab }) => {
  await lab.example("Add two numbers");
  await lab.moveTo("Step", "mov ax, first");
  await lab.moveTo("Step", "add ax, second");
  await lab.moveTo("Step", "mov sum, ax");
  await lab.shows("AX", "0609, changed");
  await lab.moveTo("Back", "add ax, second");
  await lab.shows("AX", "04B0");
});

test("a call is stepped over, into and out of", async ({ lab }) => {
  await lab.write(CALLING);
  await lab.moveTo("Step", "mov ax, 1");
  await lab.moveTo("Step", "call double");
  await lab.press("Over");
  await lab.shows("AX", "0002");
  await lab.moveTo("Step", "add ax, ax");
  await lab.tab("Stack");
  await expect(lab.pane.getByRole("list", { name: "Calls" })).toContainText("double");
  await lab.moveTo("Out", "mov total, ax");
  await lab.shows("AX", "0004");
});

test("a breakpoint stops the run, and follows its line through an edit", async ({ lab }) => {
  await lab.write(CALLING);
  await lab.page.locator(".cm-lineNumbers").getByText("5", { exact: true }).click();
  await lab.editor.click();
  await lab.page.keyboard.press("Control+Home");
  await lab.page.keyboard.type("; above\n");
  await lab.moveTo("Run", "mov total, ax");
  await lab.press("Continue");
  await expect(lab.status).toContainText("The program");
});

test("a register is changed in place", async ({ lab }) => {
  await lab.write(CALLING);
  await lab.moveTo("Step", "mov ax, 1");
  await lab.moveTo("Step", "call double");
  await lab.press(/^AX /);
  await lab.submit("New value", "10h");
  await lab.shows("AX", "0010");
  await lab.press("Continue");
  await lab.page.getByLabel("Show numbers").selectOption("Unsigned");
  await lab.shows("total", "64");
});

test("a value leads back to the line that wrote it", async ({ lab }) => {
  await lab.run(CALLING);
  await expect(lab.status).toContainText("The program");
  await lab.press(/^total /);
  await lab.moveTo("Who wrote this?", "mov total, ax");
});

test("the timeline goes back to an empty screen", async ({ lab }) => {
  await lab.press("Run");
  await expect(lab.status).toContainText("The program");
  await lab.page.getByLabel("Timeline").press("Home");
  await expect(lab.nextLine).toContainText("mov cx, 5");
  await expect(lab.screen).toHaveText("");
});

test("a finding names its line, and goes to its moment", async ({ lab }) => {
  await lab.example("Find the bug");
  await lab.press("Run");
  await expect(lab.problems).toContainText("line 7");
  await expect(lab.problems).toContainText("marks");
  await lab.moveTo("Go to that moment", "mov marks[bx], 0");
  await lab.shows("BX", "0005");
});

test("memory, code and the console show the same machine", async ({ lab }) => {
  await lab.moveTo("Step", "mov cx, 5");
  await lab.tab("Memory");
  await lab.submit("From", "message");
  await expect(lab.pane).toContainText("Hello");
  await lab.tab("Code");
  await lab.moveTo("Run one instruction", "mov dx, offset message");
  await lab.tab("Console");
  await lab.submit("Command", "print cx*100");
  await expect(lab.pane.getByRole("log")).toContainText("500");
});

test("a slow run goes a line at a time to its end", async ({ lab }) => {
  await lab.write("org 100h\nmov cx, 3\nagain: loop again\nret\n");
  await lab.page.getByLabel("Speed").first().selectOption("1 line a second");
  await lab.moveTo("Run", "again: loop again");
  await expect(lab.status).toContainText("The program");
});
