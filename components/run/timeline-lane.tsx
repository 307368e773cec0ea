import clsx from "clsx";
import type { CSSProperties, ReactNode } from "react";
import type { Outcome } from "@/server/contract/outcomes";
import type { Delegation, DelegationState } from "@/server/contract/runs";
import { TONE_TEXT } from "../ui/badge";
import { formatDuration } from "../ui/format";
import { REASON_WORDS } from "../ui/reasons";
import { VOCABULARY } from "../ui/status-vocabulary";
import type { Segment, Span, Timeline } from "./timeline";

const HATCHED = "border-x bg-[repeating-linear-gradient(120deg,var(--color-line)_0_1px,transparent_1px_5px)]";

const FILLS: Partial<Record<Outcome | DelegationState, string>> = {
  working: "bg-info",
  succeeded: "bg-good",
  failed: "bg-bad",
};

const MEANING: Record<Segment["kind"], string> = {
  working: "Under way",
  person: "Waiting for a person",
  handed_on: "Waiting for work that it handed on",
};

function extent({ place }: Timeline, { from, to }: Span): CSSProperties {
  return { left: `${place(from) * 100}%`, width: `${(place(to) - place(from)) * 100}%` };
}

export function TimelineAxis({ timeline }: { timeline: Timeline }): ReactNode {
  const idle = timeline.folds.reduce((sum, { from, to }) => sum + to - from, 0);
  return (
    <span className="flex justify-between gap-2 whitespace-nowrap tabular-nums">
      <span>0s</span>
      {idle > 0 && (
        <span className="flex items-center gap-1.5">
          <span className={clsx(HATCHED, "h-3 w-4")} />
          {formatDuration(idle)} idle, folded
        </span>
      )}
      <span>{formatDuration(timeline.to - timeline.from)}</span>
    </span>
  );
}

/** A picture of what the row and the list of interventions say in words. */
export function TimelineLane({ timeline, delegation }: { timeline: Timeline; delegation: Delegation }): ReactNode {
  const { segments = [], points = [] } = timeline.lanes.get(delegation.id) ?? {};
  const fills = {
    working: `h-2 ${FILLS[delegation.outcome ?? delegation.state] ?? "bg-faint"}`,
    person: "h-2 border border-warn bg-warn-soft",
    handed_on: "h-0.5 bg-line-strong",
  };
  return (
    <span aria-hidden className="relative flex h-full items-center">
      {timeline.folds.map((fold) => (
        <span key={fold.from} className={clsx(HATCHED, "absolute inset-y-0")} style={extent(timeline, fold)} />
      ))}
      {segments.map((segment) => (
        <span
          key={segment.from}
          title={`${MEANING[segment.kind]}: ${formatDuration(segment.to - segment.from)}`}
          className={clsx("absolute min-w-0.5 rounded-xs", fills[segment.kind])}
          style={extent(timeline, segment)}
        />
      ))}
      {points.map(({ id, action, reason, at }) => {
        const { icon: Icon, word, tone } = VOCABULARY.action[action];
        return (
          <span
            key={id}
            title={`${word}: ${REASON_WORDS[reason].toLowerCase()}`}
            className={clsx(
              "absolute flex size-5 -translate-x-1/2 items-center justify-center rounded-full border border-current bg-surface",
              TONE_TEXT[tone],
            )}
            style={{ left: `${timeline.place(Date.parse(at)) * 100}%` }}
          >
            <Icon className="size-3" />
          </span>
        );
      })}
    </span>
  );
}
