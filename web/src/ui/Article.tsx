import type { VNode } from "preact";
import type { HelpArticle } from "../engine/thread";

/** The engine's messages have their code between backticks. */
export function Prose({ text }: { text: string }): VNode {
  const parts = text.split("`");
  return <>{parts.length % 2 === 0 ? text : parts.map((part, index) => (index % 2 ? <code>{part}</code> : part))}</>;
}

export function Article({ article: { title, code, paragraphs, rows } }: { article: HelpArticle }): VNode {
  return (
    <article class="article">
      <h3>
        <Prose text={title} />
      </h3>
      {code.length > 0 && <pre>{code.join("\n")}</pre>}
      {paragraphs.map((text) => (
        <p>
          <Prose text={text} />
        </p>
      ))}
      {rows.length > 0 && (
        <dl>
          {rows.map(([name, text]) => (
            <>
              <dt>{name}</dt>
              <dd>
                <Prose text={text} />
              </dd>
            </>
          ))}
        </dl>
      )}
    </article>
  );
}
