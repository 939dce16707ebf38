// Prints the account that the module gives. It is handed no import, so it can reach no host.
import { readFile } from "node:fs/promises";

const { instance } = await WebAssembly.instantiate(await readFile(process.argv[2]), {});
const start = instance.exports.account_as_c_string();
const memory = new Uint8Array(instance.exports.memory.buffer);
process.stdout.write(memory.subarray(start, memory.indexOf(0, start)));
