import { gzipSync } from "node:zlib";
import { defineConfig, type Plugin } from "vite";
import { viteSingleFile } from "vite-plugin-singlefile";

/** Adds the engine, gzipped, as an element's text, which a browser reads faster than a string in a script. */
const withEngine: Plugin = {
  name: "with-engine",
  enforce: "post",
  async generateBundle(_, bundle): Promise<void> {
    const page = bundle["index.html"];
    if (page?.type !== "asset") return;
    delete bundle["index.html"];
    const packed = gzipSync(await this.fs.readFile("generated/engine_bg.wasm"), { level: 9 }).toString("base64");
    const source = `${String(page.source)}<script id="engine" type="application/gzip">${packed}</script>\n`;
    this.emitFile({ type: "asset", fileName: "lab86.html", source });
  },
};

export default defineConfig({
  plugins: [viteSingleFile(), withEngine],
  // A module worker cannot start from file://.
  worker: { format: "iife" },
  build: { modulePreload: false, reportCompressedSize: false },
});
