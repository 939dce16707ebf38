// The engine on a thread of its own.

import { expose, proxy, type ProxyMarked } from "comlink";
import * as bindings from "../../generated/engine";

/** `packed` is gzipped, in base 64. */
function compile(packed: string): Promise<WebAssembly.Module> {
  const text = atob(packed);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return WebAssembly.compileStreaming(new Response(stream, { headers: { "content-type": "application/wasm" } }));
}

function start(module: WebAssembly.Module): void {
  bindings.initSync({ module });
  engine.runner = proxy(new bindings.Runner());
  engine.analyst = proxy(new bindings.Analyst());
}

export type Engine = typeof bindings & {
  compile: typeof compile;
  start: typeof start;
  runner: bindings.Runner & ProxyMarked;
  analyst: bindings.Analyst & ProxyMarked;
};

const engine: Partial<Engine> = { ...bindings, compile, start };
expose(engine);
