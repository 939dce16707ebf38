// A worker that holds the engine, and can be thrown away whatever it is doing.

import { wrap, type Remote } from "comlink";
import type { Engine } from "./worker";
import EngineWorker from "./worker?worker&inline";

export type * from "../../generated/engine";
export type RemoteEngine = Remote<Engine>;

/** On a thread of its own, so that the page is drawn meanwhile. */
function compile(): Promise<WebAssembly.Module> {
  const worker = new EngineWorker();
  const packed = document.getElementById("engine")?.textContent ?? "";
  return wrap<Engine>(worker)
    .compile(packed)
    .finally(() => worker.terminate());
}

/** Compiled once for all the workers. */
export const compiled: Promise<WebAssembly.Module> = compile();

/** What a call ends in when its worker is discarded. It is no news to the user. */
export class Discarded extends Error {}

/** The engine has failed, and what it held is gone. */
export class Crashed extends Error {}

export class Thread {
  private live: { worker: Worker; engine: RemoteEngine; started: Promise<void> } | undefined;
  private readonly waiting = new Set<(reason: Error) => void>();

  use<T>(work: (engine: RemoteEngine) => Promise<T>): Promise<T> {
    const { engine, started } = (this.live ??= this.spawn());
    return new Promise<T>((resolve, reject) => {
      this.waiting.add(reject);
      started
        .then(() => work(engine))
        .then(resolve, (error: Error) => {
          if (!["RuntimeError", "RangeError", "InternalError"].includes(error.name)) return reject(error);
          reject(
            new Crashed(`lab86 ran out of memory, or met a bug of its own (${error.message}); your files are safe`),
          );
          this.discard();
        })
        .finally(() => this.waiting.delete(reject));
    });
  }

  /** The next use starts a fresh one. */
  discard(): void {
    this.live?.worker.terminate();
    this.live = undefined;
    this.waiting.forEach((reject) => reject(new Discarded()));
    this.waiting.clear();
  }

  private spawn(): NonNullable<Thread["live"]> {
    const worker = new EngineWorker();
    const engine = wrap<Engine>(worker);
    return { worker, engine, started: compiled.then((module) => engine.start(module)) };
  }
}

/** Packs and unpacks, so that it never waits behind a build or a run. */
export const errands = new Thread();
