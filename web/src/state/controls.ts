// What the buttons and shortcuts of a run do.

import { computed } from "@preact/signals";
import {
  activity,
  forSpeed,
  plainly,
  hasEnded,
  inspection,
  isStale,
  launch,
  launched,
  move,
  pace,
  type Runner,
} from "./run";
import { half, screenCalls } from "./view";

/** Whether there is a run of the project as it now is, which has further to go. */
export const canContinue = computed(() => launched.value?.isStarted === true && !isStale.value && !hasEnded.value);
/** After an edit, the button is for running the new program. */
export const canPause = computed(() => activity.value === "moving" && !isStale.value);
export const canStep = computed(() => activity.value !== "building" && (!hasEnded.value || isStale.value));
export const canGoBack = computed(() => {
  const [first = 0, here = 0] = inspection.value?.timeline ?? [];
  return here > first;
});

async function stepsOn(): Promise<boolean> {
  const { stepMs } = pace.peek();
  if (inspection.peek()?.standing !== "arrived") return false;
  await new Promise((resolve) => setTimeout(resolve, stepMs ?? 0));
  return true;
}

/** From the start, a breakpoint on the very first line counts. */
export async function goOn(isFromStart: boolean): Promise<void> {
  const isSlow = (): boolean => pace.peek().stepMs !== undefined;
  if (!isSlow()) half.value = "result";
  screenCalls.value++;
  let wasSlow = false;
  const begin = (runner: Runner): Promise<unknown> => {
    wasSlow = isSlow();
    return wasSlow ? runner.command("into") : runner.carryOn(isFromStart);
  };
  await move(begin, async () => {
    isFromStart = false;
    return wasSlow && stepsOn();
  });
}

export async function restart(): Promise<void> {
  const isFullSpeed = Object.keys(pace.peek()).length === 0;
  if (await launch(isFullSpeed ? forSpeed : plainly)) await goOn(true);
}

export async function pause(): Promise<void> {
  await move((runner) => runner.pause());
}

export async function runOrPause(): Promise<void> {
  if (activity.peek() === "building") return;
  if (canPause.peek()) return pause();
  return canContinue.peek() ? goOn(false) : restart();
}

/** The first step builds the program, and stands before its first line. */
export async function step(motion: "into" | "over" | "out"): Promise<void> {
  if (!canStep.peek()) return;
  if (canContinue.peek() && motion !== "into" && !launched.peek()?.knowsCalls) {
    throw new Error(
      "a built program that starts at full speed does not keep track of calls; choose another speed, and restart",
    );
  }
  if (canContinue.peek()) return move((runner) => runner.command(motion));
  if (await launch()) await move(() => Promise.resolve());
}

export async function stepBack(): Promise<void> {
  if (canGoBack.peek()) await move((runner) => runner.command("back into"));
}

export function choosePace(chosen: typeof pace.value): Promise<void> | void {
  pace.value = chosen;
  // A program that runs freely must be caught before it can be stepped.
  if (activity.peek() === "moving" && chosen.stepMs !== undefined) return goOn(false);
}
