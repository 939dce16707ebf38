import type { VNode } from "preact";
import { attempt } from "../state/notices";

interface Props {
  label: string;
  value: string;
  /** Each is a value and its text. */
  options: [string, string][];
  choose: (value: string) => unknown;
  /** `bare` has its label only as a tooltip. */
  class?: string;
}

export function Select({ label, value, options, choose, class: look }: Props): VNode {
  return (
    <label class={look}>
      <span>{label}</span>
      <select
        aria-label={label}
        title={label}
        value={value}
        onChange={({ currentTarget }) => void attempt(() => choose(currentTarget.value))}
      >
        {options.map(([name, text]) => (
          <option value={name}>{text}</option>
        ))}
      </select>
    </label>
  );
}
