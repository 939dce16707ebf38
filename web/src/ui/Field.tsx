import type { VNode } from "preact";
import { attempt } from "../state/notices";

/** For inputs that hold code, which a phone must not correct. */
export const VERBATIM = { autocomplete: "off", autocapitalize: "off", autocorrect: "off", spellcheck: false } as const;

interface Props {
  label: string;
  action: string;
  /** What it gives back, if that is text, is left in the field. */
  submit: (text: string) => unknown;
  value?: string;
  placeholder?: string;
  takesFocus?: boolean;
  /** `bare` has its label only for a screen reader. */
  class?: string;
}

/** A line of text and the button that acts on it. */
export function Field({ label, action, submit, value, placeholder, takesFocus, class: look }: Props): VNode {
  const onSubmit = (event: Event): void => {
    event.preventDefault();
    const input = (event.currentTarget as HTMLFormElement).querySelector("input");
    void attempt(async () => {
      const left = await submit(input?.value ?? "");
      if (input && typeof left === "string") input.value = left;
    });
  };
  return (
    <form class="field" onSubmit={onSubmit}>
      <label class={look}>
        <span>{label}</span>
        <input
          type="text"
          key={value}
          defaultValue={value}
          placeholder={placeholder}
          autofocus={takesFocus}
          onFocus={(event) => event.currentTarget.select()}
          {...VERBATIM}
        />
      </label>
      <button>{action}</button>
    </form>
  );
}
