// How long the page keeps its user waiting.

import { PAGE, expect, printing } from "../tests/lab.js";

const linkTo = (source) => `#source=${encodeURIComponent(source)}`;

function spread(values, unit) {
  const sorted = values.toSorted((a, b) => a - b).map(Math.round);
  return `median ${sorted[sorted.length >> 1]} ${unit}, from ${sorted[0]} to ${sorted.at(-1)}`;
}

/** In the browser. Clicks Run as soon as it is there, and notes when the program's output is. */
function runAtOnce() {
  let hasClicked = false;
  new MutationObserver(() => {
    const run = document.querySelector("button.run");
    if (run && !hasClicked) run.click();
    hasClicked ||= run !== null;
    if (document.getElementById("screen")?.textContent.includes("Hello")) globalThis.ranAt ??= performance.now();
  }).observe(document, { subtree: true, childList: true, characterData: true });
}

async function opening(browser) {
  const times = [];
  while (times.length < 9) {
    const page = await browser.newPage();
    await page.addInitScript(runAtOnce);
    await page.goto(PAGE.href);
    // Looking at the page sooner would take the processor from it.
    await page.waitForTimeout(2000);
    times.push(await (await page.waitForFunction(() => globalThis.ranAt)).jsonValue());
    await page.close();
  }
  return spread(times, "ms");
}

/** Paints all of mode 13h a new colour at each retrace. */
const PAINTING = `org 100h
mov ax, 13h
int 10h
mov ax, 0A000h
mov es, ax
frame: mov dx, 3DAh
drawing: in al, dx
test al, 8
jz drawing
inc bl
mov al, bl
xor di, di
mov cx, 64000
rep stosb
resting: in al, dx
test al, 8
jnz resting
jmp frame
`;

/** In the browser. Counts the browser's frames, in a second, that had a new picture. */
async function countFrames() {
  const { prototype } = CanvasRenderingContext2D;
  const draw = prototype.putImageData;
  let [isNew, frames] = [false, 0];
  prototype.putImageData = function (...picture) {
    isNew = true;
    draw.apply(this, picture);
  };
  const start = await new Promise(requestAnimationFrame);
  let now = start;
  while (now - start < 1000) {
    isNew = false;
    now = await new Promise(requestAnimationFrame);
    frames += Number(isNew);
  }
  prototype.putImageData = draw;
  return (1000 * frames) / (now - start);
}

function frames(withLab) {
  return withLab(`${linkTo(PAINTING)}&run`, async (lab) => {
    await expect(lab.page.locator("canvas")).toBeVisible();
    const counts = [];
    while (counts.length < 9) counts.push(await lab.page.evaluate(countFrames));
    return spread(counts, "a second");
  });
}

/** Sources of 2,000 lines, in routines of ten, each with a name of its own. */
function longSource(head, routine, tail) {
  const body = (n) => [
    "push ax",
    `mov ax, ${n}`,
    "add ax, [bx+si+4]",
    "cmp ax, 100",
    `jb done${n}`,
    `call work${n >> 1}`,
    `done${n}: pop ax`,
    "ret",
  ];
  return [head, ...Array.from({ length: 200 }, (_, n) => routine(`work${n}`, body(n).join("\n"))), tail].join("\n");
}

const LONG_SOURCES = {
  NASM: longSource("[bits 16]\norg 100h", (name, body) => `${name}:\n${body}\n`, ""),
  MASM: longSource(".model small\n.stack\n.code", (name, body) => `${name} proc\n${body}\n${name} endp`, "end work0"),
  emu8086: longSource(
    `include 'emu8086.inc'\n${printing("")}`,
    (name, body) => `${name} proc\n${body}\n${name} endp`,
    "",
  ),
};

/** In the browser. From the next key until the error is in the list. */
function timeNextError() {
  globalThis.delay = new Promise((resolve) => {
    const wait = ({ timeStamp }) => {
      const observer = new MutationObserver(() => {
        if (!document.querySelector('[aria-label="Problems"]')?.textContent.includes("retq0")) return;
        observer.disconnect();
        resolve(performance.now() - timeStamp);
      });
      observer.observe(document.body, { subtree: true, childList: true, characterData: true });
    };
    addEventListener("keydown", wait, { capture: true, once: true });
  });
}

function errors(withLab, source) {
  return withLab("", async (lab) => {
    await lab.write(source);
    await lab.page.keyboard.press("Control+Home");
    for (let line = 0; line < 30; line++) await lab.page.keyboard.press("ArrowDown");
    await lab.page.keyboard.press("End");
    await lab.page.keyboard.type("\ncall retq");
    const times = [];
    while (times.length < 21) {
      await expect(lab.problems).toContainText("retq");
      await expect(lab.problems).not.toContainText("retq0");
      await lab.page.evaluate(timeNextError);
      await lab.page.keyboard.press("0");
      times.push(await lab.page.evaluate(() => globalThis.delay));
      await lab.page.keyboard.press("Backspace");
    }
    return spread(times, "ms");
  });
}

export async function measureDelays(browser, withLab) {
  console.log("| measure | result |\n| --- | --- |");
  console.log(`| from opening to a program's output | ${await opening(browser)} |`);
  console.log(`| frames, with all of mode 13h changing | ${await frames(withLab)} |`);
  for (const [dialect, source] of Object.entries(LONG_SOURCES)) {
    console.log(`| from a key to its error, in 2,000 lines of ${dialect} | ${await errors(withLab, source)} |`);
  }
}
