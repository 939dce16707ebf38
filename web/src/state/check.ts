// Runs the project's scenarios.

import { computed, signal } from "@preact/signals";
import { Thread, type Checked } from "../engine/thread";
import { launch, move } from "./run";
import { half, pane } from "./view";
import { opening, project } from "./workspace";

export const hasScenario = computed(() => project.value.files.some((file) => /\.toml$/i.test(file.name)));
export const checked = signal<Checked[]>([]);
export const isChecking = signal(false);
/** The files that the cases were run on. */
export const checkedFiles = signal(project.peek().files);

const thread = new Thread();

export function stopChecking(): void {
  thread.discard();
}

export async function check(): Promise<void> {
  if (isChecking.peek()) return;
  [pane.value, half.value, checked.value, isChecking.value] = ["Check", "result", [], true];
  checkedFiles.value = project.peek().files;
  try {
    checked.value = await thread.use((engine) => engine.check(project.peek()));
  } finally {
    isChecking.value = false;
  }
}

/** Stands at the first instruction, with the case's keys and values in place. */
export async function debugCase(scenario: string, index: number): Promise<void> {
  if (!(await launch((runner, built) => runner.launchCase(built, scenario, index)))) return;
  [pane.value, half.value] = ["Variables", "code"];
  await move(() => Promise.resolve());
}

opening.subscribe(() => {
  if (isChecking.peek()) stopChecking();
  checked.value = [];
});
