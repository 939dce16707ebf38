import { Copy } from "lucide-preact";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { errands } from "../../engine/thread";
import { tell } from "../../state/notices";
import { project } from "../../state/workspace";
import { Button } from "../Button";
import { useAnswer } from "../hooks";
import { Dialog } from "./Dialog";

/** In characters. Past the first, chat and mail programs cut links; past the second, browsers do. */
const [LONG_LINK, LONGEST_LINK] = [8000, 2_000_000];

export async function linkTo(flags: string[]): Promise<string> {
  const packed = await errands.use((engine) => engine.writeLink(project.peek()));
  return `${location.href.split("#")[0]}#${[...flags, packed].join("&")}`;
}

/** Copies a selection and not through `navigator.clipboard`, which a school's plain HTTP server does not get. */
export function copy(forms: Record<string, string>): void {
  const fill = (event: ClipboardEvent): void => {
    event.preventDefault();
    Object.entries(forms).forEach(([type, text]) => event.clipboardData?.setData(type, text));
  };
  document.addEventListener("copy", fill);
  const isCopied = document.execCommand("copy");
  document.removeEventListener("copy", fill);
  if (!isCopied) throw new Error("this browser does not let the page copy; select the text and copy it yourself");
  tell({ text: "Copied." });
}

function Copyable({ label, action, text }: { label: string; action: string; text: string }): VNode {
  return (
    <div class="field">
      <label>
        <span>{label}</span>
        <input type="text" readOnly value={text} onFocus={(event) => event.currentTarget.select()} />
      </label>
      <Button label={action} icon={Copy} run={() => copy({ "text/plain": text })} />
    </div>
  );
}

export function Share(): VNode {
  const [runs, setRuns] = useState(false);
  const link = useAnswer(() => linkTo(runs ? ["run"] : []), [runs]) ?? "";
  const embedded = link.replace("#", "#embed&").replaceAll("&", "&amp;").replaceAll('"', "%22");
  return (
    <Dialog title="Share">
      <p>
        The link holds the whole project as it is now. Nothing is uploaded, and whoever opens it gets a copy of their
        own.
      </p>
      {link.length > LONGEST_LINK ? (
        <p class="wrong">This project is too large for a link. Download it, and send the zip.</p>
      ) : (
        <>
          <Copyable label="Link" action="Copy link" text={link} />
          <Copyable
            label="In course notes"
            action="Copy HTML"
            text={`<iframe src="${embedded}" title="lab86" width="100%" height="480" allow="fullscreen"></iframe>`}
          />
          <label class="tick">
            <input type="checkbox" checked={runs} onChange={(event) => setRuns(event.currentTarget.checked)} /> Run as
            it opens
          </label>
          {link.length > LONG_LINK && (
            <p class="aside">
              The link has {link.length.toLocaleString("en")} characters, and some chat and mail programs cut one so
              long.
            </p>
          )}
        </>
      )}
      {location.protocol === "file:" && (
        <p class="aside">
          This page is a file on your computer. Others can use the link once lab86.html is on a web site, or by putting
          the part from # after their own copy's address.
        </p>
      )}
    </Dialog>
  );
}
