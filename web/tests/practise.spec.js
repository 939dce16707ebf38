import { readFileSync } from "node:fs";
import { expect, printing, test } from "./lab.js";

test("Check shows which cases fail, until the program is right", async ({ lab }) => {
  await lab.example("An assignment");
  await lab.press("Check");
  await expect(lab.pane).toContainText("1 of 3 points");
  await expect(lab.pane).toContainText("Its square is 14");
  const source = readFileSync(new URL("../examples/assignment/emu8086.asm", import.meta.url), "utf8");
  await lab.write(source.replace("add ax, ax", "mul ax"));
  await expect(lab.pane).toContainText("You have edited since");
  await lab.press("Check");
  await expect(lab.pane).toContainText("3 of 3 points");
});

test("a failing case is debugged with its own keys", async ({ lab }) => {
  await lab.example("An assignment");
  await lab.press("Check");
  await lab.button("Debug").last().click();
  await lab.press("Continue");
  await expect(lab.screen).toContainText("Its square is 300");
});

test("a mistake in the scenario is named", async ({ lab }) => {
  await lab.openFiles({
    "a.asm": printing("x"),
    "a.toml": 'program = "a.asm"\n[[case]]\nname = "one"\nexpect.stdot = "x"\n',
  });
  await lab.press("Check");
  await expect(lab.page.locator("body")).toContainText(/unknown.*stdot/);
});
