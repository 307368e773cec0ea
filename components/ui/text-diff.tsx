import { diffWordsWithSpace } from "diff";
import { type ReactNode, useDeferredValue, useMemo } from "react";
import { Untrusted } from "./text";

/** Past this many changed words a comparison is slow to make and no help to read. */
const MAX_EDITS = 600;
const CONTEXT_CHARS = 120;

function abridged(text: string): string {
  return text.length > 3 * CONTEXT_CHARS ? `${text.slice(0, CONTEXT_CHARS)} […] ${text.slice(-CONTEXT_CHARS)}` : text;
}

export function TextDiff({ before, after }: { before: string; after: string }): ReactNode {
  const edited = useDeferredValue(after);
  const parts = useMemo(() => {
    const changes = diffWordsWithSpace(before, edited, { maxEditLength: MAX_EDITS });
    let at = 0;
    return changes?.map((change) => {
      at += change.value.length;
      return { ...change, at };
    });
  }, [before, edited]);
  if (!parts) return <p className="text-muted">Rewritten: too much has changed to compare word by word.</p>;
  return (
    <p className="wrap-anywhere min-w-0 whitespace-pre-wrap">
      {parts.map(({ at, value, added, removed }) =>
        added ? (
          <ins key={at} className="rounded-sm bg-good-soft text-good">
            <Untrusted text={value} />
          </ins>
        ) : removed ? (
          <del key={at} className="rounded-sm bg-bad-soft text-bad">
            <Untrusted text={value} />
          </del>
        ) : (
          <Untrusted key={at} text={abridged(value)} />
        ),
      )}
    </p>
  );
}
