// Plays the PC speaker's samples as they come.

import { isMuted } from "./preferences";

const SAMPLE_RATE = 44_100;
/** In seconds: how far ahead of the ear the queue starts, and how far ahead it may get. */
const LEAD = 0.05;
const MOST_LEAD = 0.4;

let context: AudioContext | undefined;
let queuedUntil = 0;

export function play(bytes: Uint8Array<ArrayBuffer>): void {
  if (isMuted.peek()) return;
  context ??= new AudioContext({ sampleRate: SAMPLE_RATE });
  // A browser keeps a page silent until it has been clicked or typed in.
  if (context.state === "suspended") void context.resume();
  if (queuedUntil > context.currentTime + MOST_LEAD) return;
  const samples = new Int16Array(bytes.buffer, bytes.byteOffset, bytes.length / 2);
  const buffer = new AudioBuffer({ length: samples.length, sampleRate: SAMPLE_RATE });
  buffer.copyToChannel(
    Float32Array.from(samples, (sample) => sample / 0x8000),
    0,
  );
  if (queuedUntil < context.currentTime) queuedUntil = context.currentTime + LEAD;
  const source = new AudioBufferSourceNode(context, { buffer });
  source.connect(context.destination);
  source.start(queuedUntil);
  queuedUntil += buffer.duration;
}
