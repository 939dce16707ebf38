import { readFileSync } from "node:fs";
import { expect, printing, test } from "./lab.js";

test("a link opens beside the user's own work, and offers their copy the next time", async ({ lab }) => {
  await lab.write(printing("from the teacher"));
  const link = await lab.link();
  await lab.write(printing("my own"));
  await lab.saved();

  await lab.open(link);
  await expect(lab.editor).toContainText("from the teacher");
  await lab.open();
  await expect(lab.editor).toContainText("my own");

  await lab.open(link);
  await lab.write(printing("my answer"));
  await lab.saved();
  await lab.open(link);
  await expect(lab.editor).toContainText("from the teacher");
  await lab.press("Open my copy");
  await expect(lab.editor).toContainText("my answer");
});

test("a link that was cut short says so, and the user's work opens", async ({ lab }) => {
  await lab.write(printing("my own"));
  const link = await lab.link();
  await lab.saved();
  await lab.open(link.slice(0, -30));
  await expect(lab.notices).toContainText(/link is damaged/);
  await expect(lab.editor).toContainText("my own");
});

test("a source can be put into a link by hand", async ({ lab }) => {
  await lab.open(`#run&source=${encodeURIComponent(printing("1+1 & 50%"))}`);
  await expect(lab.screen).toHaveText("1+1 & 50%");
});

test("the compact form runs inside course notes", async ({ lab }) => {
  await lab.press("Share");
  await lab.page.getByLabel("Run as it opens").check();
  const field = lab.page.getByLabel("In course notes");
  await expect(field).toHaveValue(/run/);
  const body = await field.inputValue();
  // The notes take the page's address once, so that they have its origin.
  await lab.page.route(lab.address, (route) => route.fulfill({ contentType: "text/html", body }), { times: 1 });
  await lab.page.goto("about:blank");
  await lab.page.goto(lab.address);
  const frame = lab.page.frameLocator("iframe");
  await expect(frame.locator("#screen")).toContainText("Hello, world!");
  await expect(frame.getByRole("button", { name: "Open in lab86" })).toBeVisible();
  await expect(frame.getByRole("button", { name: "Examples" })).toHaveCount(0);
});

test("a link of version 1 opens whole", async ({ lab }) => {
  await lab.open(readFileSync(new URL("../../tests/fixtures/v1/link.txt", import.meta.url), "utf8").trim());
  await expect(lab.name).toHaveText("Version 1");
  await expect(lab.screen).toHaveText("k from a file");
});
