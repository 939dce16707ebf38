// The gallery. Each topic is a folder of web/examples, with a source for each dialect.

import type { Project } from "../engine/thread";
import { oneFile } from "./workspace";

export const DIALECTS = { emu8086: "emu8086", masm: "MASM", tasm: "TASM", nasm: "NASM" } as const;
export type Dialect = keyof typeof DIALECTS;

export interface Topic {
  folder: string;
  title: string;
  about: string;
  devices?: string;
}

export const TOPICS: Topic[] = [
  { folder: "add", title: "Add two numbers", about: "Registers, flags and variables" },
  { folder: "hello", title: "Hello, world", about: "Print with DOS, in a loop" },
  { folder: "sort", title: "Sort an array", about: "Compare, swap, and watch memory change" },
  { folder: "keys", title: "Read a number", about: "The keyboard, procedures and the stack" },
  { folder: "paint", title: "Graphics and mouse", about: "256 colours in mode 13h" },
  { folder: "timer", title: "Interrupts and sound", about: "A handler for the timer plays a scale" },
  { folder: "lights", title: "Traffic lights", about: "Drive a device through its port", devices: "traffic-lights" },
  { folder: "bug", title: "Find the bug", about: "See lab86 name the line of a mistake" },
  { folder: "assignment", title: "An assignment", about: "Press Check to see which cases pass" },
];

const FILES = import.meta.glob<string>("../../examples/*/*", { query: "?raw", import: "default", eager: true });

export function example({ folder, title, devices = "" }: Topic, dialect: Dialect): Project {
  const prefix = `../../examples/${folder}/`;
  const project = oneFile(title, FILES[`${prefix}${dialect}.asm`] ?? "");
  const others = Object.entries(FILES).filter(([path]) => path.startsWith(prefix) && !path.endsWith(".asm"));
  return {
    ...project,
    settings: { ...project.settings, devices },
    files: [...project.files, ...others.map(([path, text]) => ({ name: path.slice(prefix.length), text }))],
  };
}

export function firstExample(): Project {
  return example(TOPICS[1] as Topic, "emu8086");
}
