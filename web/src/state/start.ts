// What opens with the page: a link's project, the last one that was open, or an example.

import { errands } from "../engine/thread";
import { restart } from "./controls";
import { firstExample } from "./examples";
import { attempt, tell } from "./notices";
import { lastProject } from "./preferences";
import * as store from "./store";
import { dialog, half, isEmbedded } from "./view";
import { forgetLink, open, storageTrouble, troubleOf, unsaved, whenSaved, work } from "./workspace";

async function saved(): Promise<store.Work[]> {
  try {
    return (await store.list()).filter((it) => !it.isDeleted && it.version <= store.VERSION);
  } catch (error) {
    storageTrouble.value = troubleOf(error);
    return [];
  }
}

async function offerEarlierWork(origin: string): Promise<void> {
  const earlier = (await saved()).find((it) => it.origin === origin);
  const run = async (): Promise<void> => {
    await open((await store.load(earlier?.id ?? "")) ?? unsaved(firstExample()));
    if (!isEmbedded.peek()) forgetLink();
  };
  if (earlier) tell({ text: "You have worked on this link before.", action: { label: "Open my copy", run } });
}

/** Says whether the address had a project. It opens as a new one, beside the user's own. */
export async function followLink(): Promise<boolean> {
  const origin = location.hash;
  if (origin.length <= 1) return false;
  const link = await errands.use((engine) => engine.readLink(origin));
  isEmbedded.value = link.isEmbedded;
  if (!link.project) return false;
  await open(unsaved(link.project, origin));
  if (link.runs) void attempt(restart);
  void offerEarlierWork(origin);
  return true;
}

export async function openLatest(): Promise<void> {
  const all = await saved();
  await open(all.find((it) => it.id === lastProject.peek()) ?? all[0] ?? unsaved(firstExample()));
}

/** Opens what the user chose in a dialog. */
export async function switchTo(chosen: store.Work): Promise<void> {
  await open(chosen);
  forgetLink();
  [dialog.value, half.value] = [null, "code"];
}

export async function deleteProject(id: string): Promise<void> {
  await whenSaved();
  await store.markDeleted(id, true);
  if (work.peek().id === id) await openLatest();
}

export async function start(): Promise<void> {
  let isOpen = false;
  await attempt(async () => (isOpen = await followLink()));
  if (!isOpen) await openLatest();
}
