import type { VNode } from "preact";
import { errands } from "../../engine/thread";
import { DIALECTS, TOPICS, example, type Dialect } from "../../state/examples";
import { attempt, capitalised, dismiss, tell } from "../../state/notices";
import { courseDialect } from "../../state/preferences";
import { switchTo } from "../../state/start";
import { opening, unsaved } from "../../state/workspace";
import { Button } from "../Button";
import { useAnswer } from "../hooks";
import { Dialog } from "./Dialog";

function Card({ title, about, open }: { title: string; about: string; open: () => Promise<void> }): VNode {
  return (
    <button type="button" class="card" onClick={() => void attempt(open)}>
      <strong>{title}</strong>
      <span>{about}</span>
    </button>
  );
}

/** Some games start on a black screen, so their keys are told for as long as they are open. */
async function openGame(name: string, keys: string): Promise<void> {
  await switchTo(unsaved(await errands.use((engine) => engine.game(name))));
  const [notice, when] = [{ text: `Keys: ${keys}`, stays: true }, opening.peek()];
  tell(notice);
  const stop = opening.subscribe((now) => now !== when && (dismiss(notice), stop()));
}

export function Examples(): VNode {
  const games = useAnswer(() => errands.use((engine) => engine.games()), []);
  return (
    <Dialog title="Examples" class="wide">
      <div class="choices" role="group" aria-label="Dialect">
        {Object.entries(DIALECTS).map(([name, label]) => (
          <Button
            label={label}
            isPressed={courseDialect.value === name}
            run={() => (courseDialect.value = name as Dialect)}
          />
        ))}
      </div>
      <div class="cards">
        {TOPICS.map((topic) => (
          <Card
            title={topic.title}
            about={topic.about}
            open={() => switchTo(unsaved(example(topic, courseDialect.peek())))}
          />
        ))}
      </div>
      <h3>Tic-tac-toe, in NASM</h3>
      <div class="cards">
        {games?.map(({ name, summary, keys }) => (
          <Card title={name} about={capitalised(summary)} open={() => openGame(name, keys)} />
        ))}
      </div>
    </Dialog>
  );
}
