import clsx from "clsx";
import { Bot } from "lucide-react";
import { memo, type ReactNode, useMemo } from "react";
import type { Delegation } from "@/server/contract/runs";
import { AgentName } from "../ui/badge";
import { Disclosure } from "../ui/disclosure";
import { Status } from "../ui/status";
import { Prose, Untrusted } from "../ui/text";
import { CallCard } from "./call-card";
import { type Entry, foldTranscript, type TurnEntry, withPreviews } from "./fold-transcript";
import type { DelegationFeed } from "./run-feed";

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
  return <Prose text={entry.text} className="border-line-strong border-l-2 pl-3 text-muted text-xs" />;
});

/** Everything that one delegation said and did, built from its own events alone. */
export const Transcript = memo(function Transcript({
  delegation,
  feed,
}: {
  delegation: Delegation;
  feed: DelegationFeed;
}): ReactNode {
  const entries = useMemo(() => foldTranscript(feed.events), [feed.events]);
  return (
    <section aria-label={`Work of ${delegation.agent}`} className="flex flex-col gap-3">
      <div className="flex items-center gap-2">
        <span className="flex size-6 shrink-0 items-center justify-center rounded-md border bg-sunken text-muted">
          <Bot className="size-3.5" />
        </span>
        <h2 className="flex min-w-0 font-medium">
          <AgentName name={delegation.agent} scripted={delegation.scripted} />
        </h2>
        <span className="mr-auto truncate text-faint text-xs max-sm:invisible max-sm:w-0">
          v{delegation.agentVersion}
          {delegation.capability && ` · ${delegation.capability}`}
        </span>
        <Status
          of="delegation"
          value={delegation.state === "ended" ? (delegation.outcome ?? "failed") : delegation.state}
          plain
        />
      </div>
      <div className="flex flex-col gap-3 md:ml-3 md:border-l md:pl-5">
        {entries.map((entry) => (
          <EntryView key={entry.seq} entry={entry.kind === "turn" ? withPreviews(entry, feed.previews) : entry} />
        ))}
      </div>
    </section>
  );
});
