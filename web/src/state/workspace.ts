// The project that is open, and keeping it saved.

import { batch, computed, signal } from "@preact/signals";
import type { Project, Settings } from "../engine/thread";
import { tell } from "./notices";
import { lastProject } from "./preferences";
import * as store from "./store";
import type { Work } from "./store";

const DEFAULTS: Settings = { dialect: "", arguments: "", keys: "", devices: "", defines: "", cpu: "", speed: "" };

export function oneFile(name: string, text: string): Project {
  return { name, main: "main.asm", files: [{ name: "main.asm", text }], settings: DEFAULTS };
}

/** It is stored once it is edited. */
export function unsaved(project: Project, origin = ""): Work {
  const active = project.main || (project.files[0]?.name ?? "");
  const record = { version: store.VERSION, id: store.newId(), revision: 0, savedAt: 0, isDeleted: false };
  return { ...record, origin, project, active, breakpoints: [], removed: [] };
}

export const work = signal<Work>(unsaved(oneFile("", "")));
export const project = computed(() => work.value.project);
export const active = computed(() => work.value.active);
export const breakpoints = computed(() => work.value.breakpoints);
/** Counts the projects that have been opened, for what must start afresh with each. */
export const opening = signal(0);
/** Why the last save failed. */
export const storageTrouble = signal("");
export const isSaving = signal(false);

/** Projects that were left while they could not be saved, and that last only as long as this tab. */
export const stranded = signal<Work[]>([]);

let isDirty = false;
let saving: Promise<void> = Promise.resolve();

export function troubleOf(error: unknown): string {
  return error instanceof DOMException && error.name === "QuotaExceededError"
    ? "This browser's storage is full. Erase old projects, or download this one to keep it."
    : "This browser forbids storage here. Download the project to keep it.";
}

async function saveUntilClean(): Promise<void> {
  isSaving.value = true;
  try {
    while (isDirty) {
      isDirty = false;
      const sent = work.peek();
      const { id, revision, project: stored } = await store.save(sent);
      const now = work.peek();
      const isCopy = id !== sent.id;
      work.value = { ...now, id, revision, project: isCopy ? { ...now.project, name: stored.name } : now.project };
      [storageTrouble.value, lastProject.value] = ["", id];
      // A reload must give the edited project, and no longer the link's.
      if (location.hash.includes("=") && !document.body.classList.contains("embedded")) forgetLink();
      if (isCopy)
        tell({ text: `Another tab has changed this project, so this tab's is now “${stored.name}”.`, isError: true });
    }
  } catch (error) {
    isDirty = true;
    storageTrouble.value = troubleOf(error);
  }
  isSaving.value = false;
}

export function forgetLink(): void {
  history.replaceState(null, "", location.href.split("#")[0]);
}

export function keep(): void {
  isDirty = true;
  if (!isSaving.peek()) saving = saveUntilClean();
}

export function edit(change: Partial<Work>): void {
  work.value = { ...work.peek(), ...change, isDeleted: false };
  keep();
}

export function editProject(change: Partial<Project>): void {
  edit({ project: { ...project.peek(), ...change } });
}

export function changeSetting(name: keyof Settings, value: string): void {
  editProject({ settings: { ...project.peek().settings, [name]: value } });
}

/** A change of view, which is saved only with the next edit. */
export function adjust(change: Partial<Work>): void {
  work.value = { ...work.peek(), ...change };
}

export async function open(chosen: Work): Promise<void> {
  if (chosen.version > store.VERSION) throw new Error("that project was saved by a later lab86; open it with that one");
  await saving;
  // Edits that could not be saved are newer than what is stored.
  const next = stranded.peek().find((other) => other.id === chosen.id) ?? chosen;
  batch(() => {
    const others = stranded.peek().filter((other) => other.id !== next.id);
    const wasStranded = others.length < stranded.peek().length;
    stranded.value = isDirty ? [work.peek(), ...others] : others;
    work.value = next;
    opening.value++;
    isDirty = false;
    if (next.revision > 0) lastProject.value = next.id;
    if (wasStranded) keep();
  });
}

/** Takes up what another tab has saved, if this one has nothing of its own to lose. */
export async function refresh(): Promise<void> {
  const stored = await store.load(work.peek().id).catch(() => undefined);
  const now = work.peek();
  if (stored?.id === now.id && stored.revision > now.revision && !isDirty && !isSaving.peek()) {
    work.value = {
      ...stored,
      active: stored.project.files.some((file) => file.name === now.active) ? now.active : stored.active,
    };
  }
}

/** Resolves when no save is under way. */
export function whenSaved(): Promise<void> {
  return saving;
}

export function hasUnsavedWork(): boolean {
  return isDirty || isSaving.peek() || stranded.peek().length > 0;
}
