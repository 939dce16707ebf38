// The page's one run: starting it, keeping it moving, and what is known of it.

import { batch, computed, effect, signal } from "@preact/signals";
import {
  Crashed,
  Thread,
  type Bitmap,
  type Inspection,
  type Launched,
  type Project,
  type RemoteEngine,
} from "../engine/thread";
import { settled } from "./analysis";
import { attempt } from "./notices";
import { play } from "./speaker";
import { half, pane, reveal } from "./view";
import { breakpoints, opening, project } from "./workspace";

export type Runner = RemoteEngine["runner"];

/** A power of two of the machine's own speed, as fast as can be, or a line at a time. */
export type Pace = { doublings?: number; stepMs?: number };

/** How often the panes follow a program that runs, and one that wants all the speed there is. */
const [LOOK_MS, HURRIED_LOOK_MS] = [150, 500];
/** How long Stop waits for the engine before throwing it away. */
const STOP_MS = 1000;

export const pace = signal<Pace>({ doublings: 0 });
export const activity = signal<"none" | "building" | "moving" | "still">("none");
/** With the project as it was then. */
export const launched = signal<(Launched & { project: Project }) | undefined>(undefined);
export const inspection = signal<Inspection | undefined>(undefined);
export const picture = signal<Bitmap | undefined>(undefined);
/** What to add about how the run stands. */
export const remark = signal("");
/** The expression for the memory pane's first byte. */
export const memoryStart = signal("");

/** Whether the project has changed since it was built. */
export const isStale = computed(() => {
  const [then, now] = [launched.value?.project, project.value];
  return then !== undefined && (then.files !== now.files || then.main !== now.main || then.settings !== now.settings);
});
export const hasEnded = computed(() => ["exited", "failed"].includes(inspection.value?.standing ?? ""));

const thread = new Thread();
/** Each motion takes a number, and gives way when it is no longer the latest. */
let latest = 0;

export async function withRunner<T>(work: (runner: Runner) => Promise<T>): Promise<T> {
  try {
    return await thread.use(({ runner }) => work(runner));
  } catch (error) {
    if (error instanceof Crashed) close();
    throw error;
  }
}

/** Forgets the run. */
export function close(): void {
  latest++;
  if (activity.peek() === "building") thread.discard();
  batch(() => {
    [launched.value, inspection.value, picture.value] = [undefined, undefined, undefined];
    [activity.value, remark.value] = ["none", ""];
  });
}

export async function look(): Promise<void> {
  const run = launched.peek();
  const seen = run?.isStarted ? await withRunner((runner) => runner.inspect(memoryStart.peek())) : undefined;
  if (launched.peek() === run) inspection.value = seen;
}

export async function showMemory(expression: string): Promise<void> {
  [memoryStart.value, pane.value] = [expression, "Memory"];
  await look();
}

function today(): string {
  return new Date(Date.now() - new Date().getTimezoneOffset() * 60_000).toISOString().slice(0, 19);
}

export const plainly = (runner: Runner, what: Project): Promise<Launched> => runner.launch(what, today(), false);
export const forSpeed = (runner: Runner, what: Project): Promise<Launched> => runner.launch(what, today(), true);

/** Builds, and stands at the first instruction. Says whether it got there. */
export async function launch(start = plainly): Promise<boolean> {
  close();
  const number = latest;
  activity.value = "building";
  try {
    await settled();
    if (number !== latest) return false;
    const built = project.peek();
    const result = await withRunner(async (runner) => {
      const outcome = await start(runner, built);
      if (outcome.isStarted) await runner.setBreakpoints(breakpoints.peek());
      return outcome;
    });
    launched.value = { ...result, project: built };
    const error = result.isStarted ? undefined : result.problems.find((problem) => problem.kind === "error");
    if (error) half.value = "code";
    if (error?.at) reveal(error.at, true);
    return result.isStarted;
  } finally {
    if (number === latest) activity.value = launched.peek()?.isStarted ? "still" : "none";
  }
}

/** Carries out the engine's motion, if it has one. Says whether it came to its end. */
async function follow(number: number, doublings: () => number | undefined): Promise<boolean> {
  const run = launched.peek();
  for (let lookAt = performance.now() + LOOK_MS / 3; ;) {
    const turn = await withRunner((runner) => runner.advance(doublings()));
    if (turn.picture && launched.peek() === run) picture.value = turn.picture;
    if (number !== latest) return false;
    if (turn.sound) play(turn.sound);
    if (!turn.isMoving) break;
    if (performance.now() >= lookAt) {
      lookAt = performance.now() + (doublings() === undefined && !turn.isOnTime ? HURRIED_LOOK_MS : LOOK_MS);
      void attempt(look);
    }
    if (turn.isOnTime) await new Promise(requestAnimationFrame);
    if (number !== latest) return false;
  }
  await look();
  const { at, standing } = inspection.peek() ?? {};
  if (at && standing !== "exited" && number === latest && !isStale.peek()) reveal(at, false);
  return number === latest;
}

/** Lets `begin` do something to the run, and shows what comes of it. While `again` holds, it is done again. */
export async function move(begin: (runner: Runner) => Promise<unknown>, again?: () => Promise<boolean>): Promise<void> {
  const number = ++latest;
  batch(() => ([activity.value, remark.value] = ["moving", ""]));
  const doublings = (): number | undefined => (pace.peek().stepMs === undefined ? pace.peek().doublings : 0);
  try {
    do await withRunner(begin);
    while ((await follow(number, doublings)) && (await again?.()) && number === latest);
  } catch (error) {
    // A refused edit must not leave a running program stuck.
    if (number === latest && launched.peek()) void attempt(() => move((runner) => runner.pause()));
    throw error;
  }
  if (number === latest) activity.value = "still";
}

/** Changes the run, without holding up a motion that is under way. */
export async function alter<T>(change: (runner: Runner) => Promise<T>): Promise<T> {
  const answer = await withRunner(change);
  if (activity.peek() === "still") void attempt(() => move(() => Promise.resolve()));
  return answer;
}

export async function stop(): Promise<void> {
  if (activity.peek() !== "moving") return close();
  const number = latest + 1;
  const giveUp = setTimeout(() => {
    if (number !== latest) return;
    thread.discard();
    close();
  }, STOP_MS);
  await move(async (runner) => {
    remark.value = "Stopping…";
    const hang = await runner.stop().finally(() => clearTimeout(giveUp));
    if (number === latest) remark.value = hang ?? "Stopped. Continue, step from here, or restart.";
  });
}

export function keepRunInStep(): void {
  // Starts the worker, so that the first run need not wait for it.
  void thread.use(() => Promise.resolve()).catch(() => undefined);
  opening.subscribe(close);
  effect(() => {
    const points = breakpoints.value;
    if (launched.peek()?.isStarted && !isStale.peek())
      void attempt(() => withRunner((runner) => runner.setBreakpoints(points)));
  });
}
