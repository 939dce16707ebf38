// js-dos, which is DOSBox in WebAssembly, as the page's yardstick.

import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { basename } from "node:path";

const FOLDER = new URL("../node_modules/emulators/dist/", import.meta.url);
const TYPES = { js: "text/javascript", wasm: "application/wasm" };

/** Its two builds, at the two ways of asking for all the speed that there is. */
export const SETTINGS = ["dosboxWorker", "dosboxXWorker"].flatMap((build) =>
  ["max", "fixed 2000000"].map((cycles) => ({ build, cycles })),
);

async function serve(request, response) {
  const name = basename(new URL(request.url, "http://host").pathname);
  if (!name) return response.setHeader("content-type", "text/html").end('<script src="emulators.js"></script>');
  const content = await readFile(new URL(name, FOLDER)).catch(() => undefined);
  response
    .writeHead(content ? 200 : 404, { "content-type": TYPES[name.split(".").at(-1)] ?? "text/plain" })
    .end(content);
}

/** In the browser. The time is that between two lines which DOS prints around the program. */
async function timeProgram({ build, cycles, bytes }) {
  const lines = ["[cpu]", "core=auto", `cycles=${cycles}`, "[autoexec]", "@echo off", "mount c .", "c:"];
  const dosboxConf = [...lines, "echo BEGUN", "work.com", "echo ENDED", ""].join("\n");
  const { emulators } = globalThis;
  emulators.pathPrefix = "/";
  const machine = await emulators[build]([
    { dosboxConf, jsdosConf: { version: emulators.version } },
    { path: "work.com", contents: Uint8Array.from(bytes) },
  ]);
  return new Promise((resolve) => {
    let [printed, begun] = ["", undefined];
    machine.events().onStdout((text) => {
      printed += text;
      if (printed.includes("BEGUN")) begun ??= performance.now();
      if (printed.includes("ENDED"))
        resolve({ seconds: (performance.now() - begun) / 1000, printed: printed.split("BEGUN")[1] });
    });
  });
}

/** Gives `work` a function that runs a .com, and says how long it took and what it printed. */
export async function withJsDos(browser, work) {
  const server = createServer(serve);
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  const run = async (setting, program) => {
    const page = await browser.newPage();
    await page.goto(`http://127.0.0.1:${server.address().port}/`);
    return page.evaluate(timeProgram, { ...setting, bytes: [...program] }).finally(() => page.close());
  };
  return work(run).finally(() => server.close().closeAllConnections());
}
