import { readFileSync, statSync } from "node:fs";
import { expect, test } from "./lab.js";

test("the first click runs an example", async ({ lab }) => {
  await lab.press("Run");
  await expect(lab.screen).toHaveText("Hello, world!\n".repeat(5));
  await expect(lab.status).toContainText("The program");
});

test("the page is one file of at most 4 MB", () => {
  expect(statSync(new URL("../dist/lab86.html", import.meta.url)).size).toBeLessThanOrEqual(4_000_000);
});

test("examples come in the course's dialect, which is remembered", async ({ lab }) => {
  await lab.example("Sort an array", "TASM");
  await expect(lab.page.getByLabel("Dialect")).toContainText("TASM (auto)");
  await lab.open();
  await lab.press("Examples");
  await expect(lab.button("TASM")).toHaveAttribute("aria-pressed", "true");
});

test("the game opens with its source, and can be won", async ({ lab }) => {
  await lab.example("main");
  const [heading] = readFileSync(new URL("../../asm/main.asm", import.meta.url), "utf8").split("\n");
  await expect(lab.editor).toContainText(heading);
  await expect(lab.notices).toContainText("Keys: ");
  await lab.press("Run");
  await lab.type("cX11\nC21\nX12\nC22\nX13\n");
  await expect(lab.screen).toContainText("X wins");
});

test("help searches the reference", async ({ lab }) => {
  await lab.press("Help");
  await lab.dialog.getByRole("searchbox").fill("xlat");
  await expect(lab.dialog).toContainText(/table/i);
});
