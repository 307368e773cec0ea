import clsx from "clsx";
import { memo, type ReactNode, useMemo } from "react";
import { Disclosure } from "../ui/disclosure";
import { Prose, Untrusted } from "../ui/text";
import { CallCard } from "./call-card";
import type { DelegationFeed } from "./delegation-feed";
import { type Entry, foldTranscript, type TurnEntry, withPreviews } from "./fold-transcript";
import { ItemCardById } from "./item-card";
import { InterventionNote, SupervisorEvent } from "./supervisor-entry";

function Turn({ turn }: { turn: TurnEntry }): ReactNode {
  return (
    <>
      {turn.reasoning && (
        <Disclosure summary="Reasoning">
          <Prose text={turn.reasoning} className="border-l-2 pl-3 text-muted" />
        </Disclosure>
      )}
      {(turn.text || turn.open) && (
        <p
          aria-busy={turn.open}
          className={clsx(
            "wrap-anywhere overflow-hidden whitespace-pre-wrap text-base",
            turn.interrupted && "text-muted",
          )}
        >
          <Untrusted text={turn.text.trim()} />
          {turn.open && (
            <span className="ml-0.5 inline-block h-4 w-1.5 rounded-xs bg-info align-text-bottom motion-safe:animate-pulse" />
          )}
        </p>
      )}
    </>
  );
}

const EntryView = memo(function EntryView({ entry }: { entry: Entry }): ReactNode {
  if (entry.kind === "turn") return <Turn turn={entry} />;
  if (entry.kind === "call") return <CallCard call={entry} />;
  if (entry.kind === "intervention") return <InterventionNote entry={entry} />;
  if (entry.kind === "supervisor") return <SupervisorEvent event={entry.event} />;
  if (entry.kind === "item") return <ItemCardById id={entry.itemId} />;
  return <Prose text={entry.text} className="border-line-strong border-l-2 pl-3 text-muted text-xs" />;
});

/** Everything that one delegation said and did, and all that was done to it, built from its own events alone. */
export function Transcript({ feed }: { feed: DelegationFeed }): ReactNode {
  const entries = useMemo(() => foldTranscript(feed.events), [feed.events]);
  return entries.map((entry) => (
    <EntryView key={entry.seq} entry={entry.kind === "turn" ? withPreviews(entry, feed.previews) : entry} />
  ));
}
