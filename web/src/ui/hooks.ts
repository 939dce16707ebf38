import { useEffect, useState } from "preact/hooks";
import { attempt } from "../state/notices";

/** The answer to the latest question, once it has come. */
export function useAnswer<T>(ask: () => Promise<T>, inputs: unknown[]): T | undefined {
  const [answer, setAnswer] = useState<T>();
  useEffect(() => {
    let isWanted = true;
    void attempt(() => ask().then((value) => isWanted && setAnswer(() => value)));
    return () => void (isWanted = false);
  }, inputs);
  return answer;
}
