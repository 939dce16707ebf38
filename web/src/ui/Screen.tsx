import { computed, useSignalEffect } from "@preact/signals";
import { Keyboard, Maximize, TextCursor, Volume2, VolumeX } from "lucide-preact";
import type { VNode } from "preact";
import { useRef, useState } from "preact/hooks";
import { isMuted } from "../state/preferences";
import { inspection, picture } from "../state/run";
import { dialog, screenCalls } from "../state/view";
import { Button } from "./Button";
import { VERBATIM } from "./Field";
import { FILLER, onInput, onKeyDown, onKeyUp, onPointer, releaseKeys } from "./input";
import { Keys } from "./Keys";
import { Speed } from "./Toolbar";

const characters = computed(() => inspection.value?.screen ?? "");
const isBlank = computed(() => picture.value === undefined);
/** A program whose result is in its registers gives them the room. */
const isFolded = computed(
  () => inspection.value?.showsNothing === true && !["moving", "waiting"].includes(inspection.value.standing),
);
const wantsKeys = computed(() => ["moving", "waiting"].includes(inspection.value?.standing ?? ""));
const isWaiting = computed(() => inspection.value?.standing === "waiting");

export function Screen(): VNode {
  const [whole, canvas, field] = [
    useRef<HTMLElement>(null),
    useRef<HTMLCanvasElement>(null),
    useRef<HTMLTextAreaElement>(null),
  ];
  const [choseKeys, setChoseKeys] = useState<boolean>();
  const [isText, setText] = useState(false);
  const showsKeys = choseKeys ?? (wantsKeys.value && matchMedia("(pointer: coarse)").matches);
  const focus = (): void => field.current?.focus({ preventScroll: true });
  useSignalEffect(() => {
    const [shown, context] = [picture.value, canvas.current?.getContext("2d", { alpha: false })];
    if (!shown || !context) return;
    const { width, height, rgba } = shown;
    if (context.canvas.width !== width || context.canvas.height !== height)
      Object.assign(context.canvas, { width, height });
    context.putImageData(new ImageData(new Uint8ClampedArray(rgba.buffer, rgba.byteOffset, rgba.length), width), 0, 0);
  });
  useSignalEffect(() => {
    // After the frame in which a phone turns to this half.
    if ((screenCalls.value > 0 || isWaiting.value) && !dialog.peek()) requestAnimationFrame(focus);
  });
  const fill = (): Promise<void> | undefined =>
    document.fullscreenElement ? document.exitFullscreen() : whole.current?.requestFullscreen().then(focus);
  return (
    <section ref={whole} class={isFolded.value ? "display folded" : "display"} aria-label="Screen">
      <div
        class="glass"
        onMouseDown={(event) => isText || (event.preventDefault(), focus())}
        onClick={() => getSelection()?.type === "Range" || focus()}
      >
        <canvas
          ref={canvas}
          hidden={isBlank.value || isFolded.value}
          aria-hidden="true"
          onPointerDown={onPointer}
          onPointerMove={onPointer}
          onPointerUp={onPointer}
          onContextMenu={(event) => event.preventDefault()}
        />
        {isFolded.value ? (
          <p>No output.</p>
        ) : (
          isBlank.value && <p>Run the program, or Step through it a line at a time.</p>
        )}
        <pre id="screen" class={isText && !isFolded.value ? "written-out" : "unseen"} tabIndex={isText ? 0 : undefined}>
          {characters}
        </pre>
        <textarea
          ref={field}
          class="unseen"
          aria-label="Keyboard of the program. Shift+Tab leaves it."
          aria-describedby="screen"
          inputMode="none"
          defaultValue={FILLER}
          onKeyDown={onKeyDown}
          onKeyUp={onKeyUp}
          onInput={onInput}
          onCompositionEnd={onInput}
          onBlur={releaseKeys}
          {...VERBATIM}
        />
      </div>
      <div class="knobs">
        <span class="on-phone grows">
          <Speed />
        </span>
        <Button
          class="bare quiet"
          label="As text, to read or copy"
          icon={TextCursor}
          isPressed={isText}
          run={() => setText(!isText)}
        />
        <Button
          class="bare quiet"
          label="Keys on screen"
          icon={Keyboard}
          isPressed={showsKeys}
          run={() => setChoseKeys(!showsKeys)}
        />
        <Button
          class="bare quiet"
          label="Mute"
          icon={isMuted.value ? VolumeX : Volume2}
          isPressed={isMuted.value}
          run={() => (isMuted.value = !isMuted.peek())}
        />
        {document.fullscreenEnabled && <Button class="bare quiet" label="Full screen" icon={Maximize} run={fill} />}
      </div>
      {showsKeys && <Keys />}
    </section>
  );
}
