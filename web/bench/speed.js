// Prints the page's tables in docs/speed.md. Arguments name the workloads to run, or `delays`.

import { execFileSync } from "node:child_process";
import { statSync } from "node:fs";
import { chromium } from "@playwright/test";
import { Lab, PAGE } from "../tests/lab.js";
import { measureDelays } from "./delays.js";
import { compareWorkloads } from "./workloads.js";

const names = process.argv.slice(2);
const chosen = (name) => names.length === 0 || names.includes(name);
const executablePath = execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim();
const browser = await chromium.launch({ executablePath });

/** The page in a fresh profile, so with nothing cached. */
async function withLab(fragment, work) {
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
  const lab = new Lab(page, PAGE.href);
  await lab.open(fragment);
  return work(lab).finally(() => page.close());
}

try {
  console.log(`Chromium ${browser.version()}\n`);
  if (chosen("delays")) {
    await measureDelays(browser, withLab);
    console.log(`| the file | ${(statSync(PAGE).size / 1e6).toFixed(2)} MB |\n`);
  }
  await compareWorkloads(browser, withLab, chosen);
} finally {
  await browser.close();
}
