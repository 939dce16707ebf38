// Projects in the browser's database.

import { openDB, type IDBPDatabase } from "idb";
import type { Line, Project, ProjectFile } from "../engine/thread";

/** Of what is stored. A later one must still read this. */
export const VERSION = 1;

export interface Work {
  version: number;
  id: string;
  /** Counts the saves, so that a tab can tell when another has made one. 0 until the first. */
  revision: number;
  savedAt: number;
  isDeleted: boolean;
  /** The fragment of the link that it came from. */
  origin: string;
  project: Project;
  /** The name of the file in view. */
  active: string;
  breakpoints: Line[];
  /** Files that were deleted or replaced, the latest first. */
  removed: ProjectFile[];
}

type Database = IDBPDatabase<{ projects: { key: string; value: Work } }>;

let opened: Promise<Database> | undefined;

async function database(): Promise<Database> {
  return (opened ??= openDB("lab86", VERSION, {
    upgrade: (fresh: Database) => void fresh.createObjectStore("projects", { keyPath: "id" }),
    terminated: () => (opened = undefined),
  }));
}

export function newId(): string {
  return crypto.getRandomValues(new Uint32Array(3)).join("-");
}

export async function load(id: string): Promise<Work | undefined> {
  return (await database()).get("projects", id);
}

/** The latest first. */
export async function list(): Promise<Work[]> {
  return (await (await database()).getAll("projects")).sort((one, other) => other.savedAt - one.savedAt);
}

/** Gives what was stored. That is a copy with an id of its own if another tab has saved this one meanwhile. */
export async function save(work: Work): Promise<Work> {
  const transaction = (await database()).transaction("projects", "readwrite");
  const write = async (): Promise<Work> => {
    const stored = await transaction.store.get(work.id);
    let next = { ...work, revision: work.revision + 1, savedAt: Date.now() };
    if (stored && stored.revision !== work.revision) {
      next = { ...next, id: newId(), project: { ...work.project, name: `${work.project.name} (copy)` } };
    }
    await transaction.store.put(next);
    return next;
  };
  const [written] = await Promise.all([write(), transaction.done]);
  return written;
}

export async function markDeleted(id: string, isDeleted: boolean): Promise<void> {
  const transaction = (await database()).transaction("projects", "readwrite");
  const stored = await transaction.store.get(id);
  await Promise.all([stored && transaction.store.put({ ...stored, isDeleted }), transaction.done]);
}

export async function erase(id: string): Promise<void> {
  await (await database()).delete("projects", id);
}
