// A PC's keys on the screen. Unlike a phone's own, they can be held, and held together.

import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { sendKey } from "./input";
import { Roving } from "./Roving";

/** Its code as a browser names it, its cap, and its cap with Shift. */
type Key = [code: string, cap: string, shifted?: string];

const letters = (row: string): Key[] =>
  [...row].map((letter) => [`Key${letter.toUpperCase()}`, letter, letter.toUpperCase()]);
const named = (codes: string): Key[] => codes.split(" ").map((code) => [code, code]);

const DIGITS = [..."1234567890"].map((digit, index): Key => [`Digit${digit}`, digit, "!@#$%^&*()"[index]]);
const [SHIFT, BACKSPACE, ESCAPE]: [Key, Key, Key] = [
  ["ShiftLeft", "⇧"],
  ["Backspace", "⌫"],
  ["Escape", "Esc"],
];
const LAST_ROW: Key[] = [
  ["Space", " "],
  ["ArrowLeft", "←"],
  ["ArrowUp", "↑"],
  ["ArrowDown", "↓"],
  ["ArrowRight", "→"],
  ["Enter", "⏎"],
];

const PAGES: Key[][][] = [
  [
    DIGITS,
    letters("qwertyuiop"),
    [ESCAPE, ...letters("asdfghjkl")],
    [SHIFT, ...letters("zxcvbnm"), ["Period", ".", ">"], BACKSPACE],
    LAST_ROW,
  ],
  [
    named("F1 F2 F3 F4 F5 F6 F7 F8 F9 F10"),
    [
      ["Minus", "-", "_"],
      ["Equal", "=", "+"],
      ["BracketLeft", "[", "{"],
      ["BracketRight", "]", "}"],
      ["Semicolon", ";", ":"],
      ["Quote", "'", '"'],
      ["Backquote", "`", "~"],
      ["Backslash", "\\", "|"],
      ["Comma", ",", "<"],
      ["Slash", "/", "?"],
    ],
    [...named("Tab Home End"), ["PageUp", "PgUp"], ["PageDown", "PgDn"], ["Insert", "Ins"], ["Delete", "Del"]],
    [SHIFT, ["ControlLeft", "Ctrl"], ["AltLeft", "Alt"], ["NumpadAdd", "+"], ["NumpadMultiply", "*"], BACKSPACE],
    LAST_ROW,
  ],
];

const isModifier = (code: string): boolean => /^(Shift|Control|Alt)/.test(code);

export function Keys(): VNode {
  const [page, setPage] = useState(0);
  /** A modifier stays down until the next key comes up. */
  const [latched, setLatched] = useState<string[]>([]);
  const cap = ([code, plain, shifted]: Key): VNode => {
    const text = (latched.includes("ShiftLeft") && shifted) || plain;
    const key = /^[ -~]$/.test(text) ? text : code;
    const press = (): void => {
      const isLetGo = latched.includes(code);
      sendKey(code, key, !isLetGo);
      if (isModifier(code)) setLatched(isLetGo ? latched.filter((other) => other !== code) : [...latched, code]);
    };
    const release = (): void => {
      if (isModifier(code)) return;
      [code, ...latched].forEach((up) => sendKey(up, up, false));
      setLatched([]);
    };
    const onPointerDown = (event: PointerEvent): void => {
      event.preventDefault();
      (event.currentTarget as HTMLElement).setPointerCapture(event.pointerId);
      press();
    };
    const name = /^[!-~]+$/.test(text) ? undefined : code.replace("ShiftLeft", "Shift").replace("Arrow", "");
    return (
      // A click with no count comes from a real keyboard or a screen reader.
      <button
        type="button"
        key={code}
        class={code}
        aria-label={name}
        aria-pressed={isModifier(code) ? latched.includes(code) : undefined}
        onPointerDown={onPointerDown}
        onLostPointerCapture={release}
        onClick={(event) => event.detail === 0 && (press(), release())}
        onContextMenu={(event) => event.preventDefault()}
      >
        {text}
      </button>
    );
  };
  return (
    <Roving class="keys" label="Keys">
      {PAGES[page]?.map((row) => (
        <div>
          {row === LAST_ROW && (
            <button type="button" onClick={() => setPage(1 - page)}>
              {page === 0 ? "F1+" : "abc"}
            </button>
          )}
          {row.map(cap)}
        </div>
      ))}
    </Roving>
  );
}
