// Keeps the assembler's view of the project in step with the user's typing.

import { batch, effect, signal } from "@preact/signals";
import {
  Crashed,
  Discarded,
  Thread,
  type Analysed,
  type Focus,
  type ProjectFile,
  type RemoteEngine,
} from "../engine/thread";
import { messageOf, tell } from "./notices";
import { showsBytes } from "./preferences";
import { active, adjust, opening, project } from "./workspace";

/** An analysis that takes longer is thrown away when there is newer text to look at. */
const PATIENCE_MS = 1000;
/**
 * A source with an error is tried in every dialect. Where that takes longer than the first time, a keystroke is
 * answered in the dialect last found, and the others wait for a pause of the second.
 */
const [SLOW_MS, PAUSE_MS] = [10, 300];
/** In characters. A greater change may be another program, pasted in. */
const LONGEST_TYPING = 20;

/** With the file that it was made for. */
export const analysed = signal<(Analysed & { file: ProjectFile | undefined }) | undefined>(undefined);
export const builtInFiles = signal<ProjectFile[]>([]);

const thread = new Thread();
/** What the thread holds. */
let sent = new Set<ProjectFile>();
let focus: (Focus & { key: string }) | undefined;
let isBehind = false;
let working: Promise<void> | undefined;
let impatience: ReturnType<typeof setTimeout> | undefined;
/** Until then a delay is the engine's loading, which another thread would only repeat. */
let hasStarted = false;
let isSlow = false;
let pause: ReturnType<typeof setTimeout> | undefined;

/** The dialect to assume, if a key has been typed since the last analysis and there is need to hurry. */
function assumedDialect(files: ProjectFile[], name: string): string | undefined {
  const [last, text] = [analysed.peek(), files.find((file) => file.name === name)?.text ?? ""];
  const old = last?.file?.name === name ? last.file.text : undefined;
  const isTyped = old !== undefined && old !== text && Math.abs(old.length - text.length) <= LONGEST_TYPING;
  return isSlow && isTyped ? last?.dialect : undefined;
}

async function analyse({ analyst }: RemoteEngine): Promise<void> {
  hasStarted = true;
  const [{ files, main, settings }, name, when] = [project.peek(), active.peek(), opening.peek()];
  const names = files.map((file) => file.name);
  const updated = analyst.update(
    names,
    files.filter((file) => !sent.has(file)),
  );
  sent = new Set(files);
  const key = JSON.stringify([when, name, names]);
  if (focus?.key !== key) {
    focus = { ...(await analyst.focus(main, name, settings)), key };
    const isCurrent = opening.peek() === when && active.peek() === name;
    if (isCurrent && focus.main !== project.peek().main) adjust({ project: { ...project.peek(), main: focus.main } });
  }
  const [assumed, start] = [settings.dialect ? undefined : assumedDialect(files, name), performance.now()];
  const [, result, builtIn] = await Promise.all([
    updated,
    analyst.analyse(focus.root, name, { ...settings, dialect: assumed ?? settings.dialect }, showsBytes.peek()),
    analyst.builtInFiles(),
  ]);
  if (assumed) pause = setTimeout(analyseSoon, PAUSE_MS);
  else isSlow = performance.now() - start > SLOW_MS;
  if (opening.peek() !== when) return;
  batch(() => {
    if (builtIn.length !== builtInFiles.peek().length) builtInFiles.value = builtIn;
    analysed.value = { ...result, file: [...files, ...builtInFiles.peek()].find((file) => file.name === name) };
  });
}

async function catchUp(): Promise<void> {
  while (isBehind) {
    isBehind = false;
    clearTimeout(pause);
    try {
      await thread.use(analyse);
    } catch (error) {
      if (error instanceof Discarded || error instanceof Crashed) [sent, focus] = [new Set(), undefined];
      if (!(error instanceof Discarded)) tell({ text: messageOf(error), isError: true });
    }
    clearTimeout(impatience);
    impatience = undefined;
  }
  working = undefined;
}

function analyseSoon(): void {
  isBehind = true;
  if (working && hasStarted) impatience ??= setTimeout(() => thread.discard(), PATIENCE_MS);
  working ??= catchUp();
}

export function keepAnalysing(): void {
  effect(() => {
    void [project.value, active.value, showsBytes.value, opening.value];
    analyseSoon();
  });
  opening.subscribe(() => (analysed.value = undefined));
}

/** Asks about the text as it now is. */
export async function ask<T>(question: (analyst: RemoteEngine["analyst"]) => Promise<T>): Promise<T | undefined> {
  await working;
  return thread.use(({ analyst }) => question(analyst)).catch(() => undefined);
}

/** Resolves once the project's main file follows the file in view, or after a short wait. */
export async function settled(): Promise<void> {
  if (project.peek().main !== active.peek())
    await Promise.race([working, new Promise((resolve) => setTimeout(resolve, PATIENCE_MS))]);
}
