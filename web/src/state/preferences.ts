// Small choices that outlast a reload where storage allows, and are no loss where it does not.

import { signal, type Signal } from "@preact/signals";
import type { Dialect } from "./examples";

function remembered<T>(area: "localStorage" | "sessionStorage", name: string, initial: T): Signal<T> {
  const [value, key] = [signal(initial), `lab86.${name}`];
  try {
    value.value = (JSON.parse(window[area].getItem(key) ?? "null") as T | null) ?? initial;
  } catch {
    return value;
  }
  value.subscribe((now) => {
    try {
      window[area].setItem(key, JSON.stringify(now));
    } catch {
      // Saving a project says that storage is full.
    }
  });
  return value;
}

export const theme = remembered<"light" | "dark" | "">("localStorage", "theme", "");
export const textSize = remembered<number>("localStorage", "textSize", 100);
/** The one that examples come in. */
export const courseDialect = remembered<Dialect>("localStorage", "dialect", "emu8086");
export const showsBytes = remembered<boolean>("localStorage", "showsBytes", false);
export const isMuted = remembered<boolean>("localStorage", "isMuted", false);
/** The project that this tab had open. */
export const lastProject = remembered<string>("sessionStorage", "project", "");
