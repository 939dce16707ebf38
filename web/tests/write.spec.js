import { expect, printing, test } from "./lab.js";

test("a mistake shows while typing, and one click repairs it", async ({ lab }) => {
  await lab.write(printing("fixed").replace("offset message", "offset mesage"));
  await expect(lab.problems).toContainText("line 2");
  await expect(lab.problems).toContainText("mesage");
  await lab.problems.getByRole("button", { name: /message/ }).click();
  await expect(lab.problems).toBeHidden();
  await lab.press("Run");
  await expect(lab.screen).toHaveText("fixed");
});

test("running a source with an error goes to its line", async ({ lab }) => {
  await lab.run(`org 100h\n${"nop\n".repeat(200)}mov ax, bl\n`);
  await expect(lab.status).toContainText("It did not build");
  await expect(lab.page.getByText("mov ax, bl", { exact: true })).toBeInViewport();
});

test("an error is marked in its place after letters that are not ASCII", async ({ lab }) => {
  await lab.write("org 100h ; años 😀\nret\ntext db 'añejo', missing\n");
  await expect(lab.page.locator(".cm-lintRange-error")).toHaveText("missing");
});

test("names are completed, explained and followed", async ({ lab }) => {
  const { keyboard } = lab.page;
  await lab.write("org 100h\ntotal_marks dw 7\nxlatb\n");
  await keyboard.type("mov ax, total_m");
  await expect(lab.page.getByRole("option", { name: /total_marks/ })).toBeVisible();
  await keyboard.press("Tab");
  await expect(lab.editor).toContainText("mov ax, total_marks");
  await lab.page.locator(".role-instruction", { hasText: "xlatb" }).hover();
  await expect(lab.page.locator(".explanation")).toContainText(/table/i);
  await lab.status.hover();
  await lab.editor.getByText("total_marks").last().click();
  await keyboard.press("F12");
  await expect(lab.page.locator(".cm-activeLine")).toHaveText("total_marks dw 7");
});

test("addresses and bytes stand beside their lines", async ({ lab }) => {
  await lab.write("org 100h\nmov ax, 1234h\nret\n");
  await lab.press("Addresses and bytes");
  await expect(lab.page.locator(".cm-listing")).toContainText(/0100\s*B8\s*34\s*12/);
});

test("a project has several files, and an error names the one that it is in", async ({ lab }) => {
  await lab.write("org 100h\ninclude 'io.inc'\nsay 'Q'\nret\n");
  await lab.press("Files");
  await lab.submit("New file", "io.inc");
  await lab.write("say macro letter\nmov dl, letter\nmov ah, 2\nint 21h\nendm\n");
  await lab.press("Run");
  await expect(lab.screen).toHaveText("Q");
  await lab.write("mov ax, bl\n");
  await lab.tab("main.asm");
  await expect(lab.problems).toContainText("io.inc:1");
});

test("the dialect is found, and can be chosen", async ({ lab }) => {
  const dialect = lab.page.getByLabel("Dialect");
  await lab.write(printing("x"));
  await expect(dialect).toContainText("emu8086 (auto)");
  await dialect.selectOption("NASM");
  await expect(lab.problems).toContainText("offset");
});

test("a long source changes its dialect as it is typed into", async ({ lab }) => {
  await lab.write(`org 100h\n${"mov ax, [bx+si+4]\n".repeat(6000)}ret\n`);
  await expect(lab.page.getByLabel("Dialect")).toContainText("NASM (auto)");
  await lab.page.keyboard.type("room db 4 dup(?)\nmov dx, offset room");
  await expect(lab.page.getByLabel("Dialect")).toContainText("emu8086 (auto)");
  await expect(lab.problems).toBeHidden();
});
