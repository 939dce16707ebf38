// Messages that float over the page.

import { signal } from "@preact/signals";
import { Discarded } from "../engine/thread";

export interface Notice {
  text: string;
  isError?: boolean;
  stays?: boolean;
  action?: { label: string; run: () => unknown };
}

const GLANCE_MS = 4000;
const MOST = 3;

export const notices = signal<Notice[]>([]);

export function dismiss(notice: Notice): void {
  notices.value = notices.value.filter((other) => other !== notice);
}

/** One with an error or an action also stays until it is dismissed. */
export function tell(notice: Notice): void {
  notices.value = [...notices.peek().filter((other) => other.text !== notice.text), notice].slice(-MOST);
  if (!notice.stays && !notice.isError && !notice.action) setTimeout(() => dismiss(notice), GLANCE_MS);
}

export function capitalised(text: string): string {
  // A file's name or a mnemonic keeps its case.
  return /^[a-z]+( |$)/.test(text) ? text.charAt(0).toUpperCase() + text.slice(1) : text;
}

export function messageOf(error: unknown): string {
  return capitalised(error instanceof Error ? error.message : String(error));
}

/** Does something for the user, and says why if it fails. */
export async function attempt(work: () => unknown): Promise<void> {
  try {
    await work();
  } catch (error) {
    if (!(error instanceof Discarded)) tell({ text: messageOf(error), isError: true });
  }
}
