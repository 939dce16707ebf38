import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { errands, type HelpChapter } from "../../engine/thread";
import { analysed } from "../../state/analysis";
import { Article } from "../Article";
import { VERBATIM } from "../Field";
import { useAnswer } from "../hooks";
import { Dialog } from "./Dialog";

const KEYS: HelpChapter = {
  title: "This page's keys",
  articles: [
    {
      title: "Running",
      code: [],
      paragraphs: [
        "While the screen has the keyboard and the program runs, all keys go to it but Ctrl+Enter and Shift+Tab.",
      ],
      rows: [
        ["Ctrl+Enter, F9", "run, or pause"],
        ["F8", "step"],
        ["Shift+F8", "step over a call or a loop"],
        ["F6", "step back"],
        ["Shift+Tab", "leave the screen"],
      ],
    },
    {
      title: "Writing",
      code: [],
      paragraphs: [],
      rows: [
        ["Ctrl+B", "set or clear a breakpoint, as a click on a line's number does"],
        ["F1", "explain the word at the cursor"],
        ["F12, Ctrl+click", "go to a name's definition"],
        ["Ctrl+Space, Tab", "suggest a word, and take it"],
        ["Ctrl+F", "find and replace"],
        ["Ctrl+/", "turn lines into comments, and back"],
        ["Esc, then Tab", "leave the editor"],
      ],
    },
  ],
};

/** Its articles are drawn only once it is open. */
function Chapter({ chapter: { title, articles } }: { chapter: HelpChapter }): VNode {
  const [isOpen, setOpen] = useState(false);
  return (
    <details onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>{title}</summary>
      {isOpen && articles.map((article) => <Article article={article} />)}
    </details>
  );
}

export function Help(): VNode {
  const [query, setQuery] = useState("");
  const dialect = analysed.value?.dialect ?? "";
  const answer = useAnswer(
    async () => ({ query, chapters: await errands.use((engine) => engine.lookUp(query, dialect)) }),
    [query, dialect],
  );
  const found = answer?.query.trim() ? answer.chapters.flatMap((chapter) => chapter.articles) : undefined;
  return (
    <Dialog title="Help" class="wide tall">
      <div class="field">
        <label>
          <span>Look up</span>
          <input
            type="search"
            autofocus
            placeholder="mul, int 21h, print a string"
            onInput={(event) => setQuery(event.currentTarget.value)}
            {...VERBATIM}
          />
        </label>
      </div>
      {found?.length === 0 && <p class="aside">No instruction or service fits that.</p>}
      {found?.map((article) => <Article article={article} />) ??
        [KEYS, ...(answer?.chapters ?? [])].map((chapter) => <Chapter key={chapter.title} chapter={chapter} />)}
    </Dialog>
  );
}
