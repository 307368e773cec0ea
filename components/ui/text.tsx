import clsx from "clsx";
import type { ReactNode } from "react";
import { revealHidden } from "./hidden-characters";

/** Someone else's text, with the characters that could disguise it shown by name. */
export function Untrusted({ text, kind = "prose" }: { text: string; kind?: "value" | "prose" }): ReactNode {
  return revealHidden(text, kind).map((stretch) =>
    stretch.hidden ? (
      <mark
        key={stretch.at}
        title="A hidden character"
        className="mx-px rounded-sm bg-bad-soft px-0.5 font-mono text-[11px] text-bad"
      >
        {stretch.text}
      </mark>
    ) : (
      stretch.text
    ),
  );
}

export function Prose({ text, className }: { text: string; className?: string }): ReactNode {
  return (
    <p className={clsx("wrap-anywhere overflow-hidden whitespace-pre-wrap", className)}>
      <Untrusted text={text} />
    </p>
  );
}

export function CodeBlock({ text }: { text: string }): ReactNode {
  return (
    <pre className="wrap-anywhere overflow-hidden whitespace-pre-wrap rounded-md border bg-sunken px-3 py-2 font-mono text-xs leading-5">
      <Untrusted text={text} kind="value" />
    </pre>
  );
}
