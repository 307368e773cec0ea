import { CircleDot, CircleX, Flag, Hand, type LucideIcon, Radio, UserRound, Wrench } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "@/components/ui/link";
import type { Moment } from "@/server/contract/post-mortem";
import type { Intervention } from "@/server/contract/supervision";
import { WorkerName } from "../patterns/worker-name";
import { InterventionResult } from "../run/intervention-result";
import { formatMeasure, observedAgainstThreshold } from "../run/measure";
import { Badge, TONE_TEXT, type Tone } from "../ui/badge";
import { formatDuration, formatExactTime, plural } from "../ui/format";
import { REASON_WORDS } from "../ui/reasons";
import { VOCABULARY } from "../ui/status-vocabulary";
import { Prose, Untrusted } from "../ui/text";

const ICONS: Record<Moment["kind"], LucideIcon> = {
  intervention: CircleDot,
  request: Hand,
  decision: UserRound,
  call: Wrench,
  signal: Radio,
  failure: CircleX,
  end: Flag,
};

function lookOf({ kind, fault, intervention }: Moment): { icon: LucideIcon; tone: Tone } {
  if (intervention) return VOCABULARY.action[intervention.action];
  return { icon: ICONS[kind], tone: kind === "request" ? "warn" : fault ? "bad" : "neutral" };
}

export function transcriptHref(runId: string, delegationId: string | null): string {
  return delegationId ? `/runs/${runId}?delegation=${delegationId}` : `/runs/${runId}`;
}

function Result({ intervention }: { intervention: Intervention }): ReactNode {
  const { reason, observedAfter, tokens } = intervention;
  const numbers = [
    observedAgainstThreshold(intervention),
    observedAfter !== null && `then ${formatMeasure(reason, observedAfter)}`,
    tokens !== null && `took ${plural(tokens, "token")}`,
  ];
  return (
    <p className="flex flex-wrap items-center gap-x-3 text-muted text-xs tabular-nums">
      <InterventionResult intervention={intervention} />
      {numbers.filter(Boolean).join(" · ")}
    </p>
  );
}

/** What happened, to whom, by whose hand, and with which numbers. */
export function MomentWords({ moment, runId, first }: { moment: Moment; runId: string; first?: boolean }): ReactNode {
  const { what, reason, by, agent, scripted, detail, intervention, waitedSeconds, delegationId } = moment;
  const notes = [
    reason && REASON_WORDS[reason],
    by && `by ${by}`,
    waitedSeconds !== null && `after ${formatDuration(waitedSeconds * 1000)}`,
  ];
  return (
    <div className="flex min-w-0 flex-col gap-0.5">
      <div className="flex flex-wrap items-center gap-x-2 gap-y-0.5">
        <span className="wrap-anywhere font-medium">
          <Untrusted text={what} />
        </span>
        <span className="wrap-anywhere text-muted empty:hidden">
          <Untrusted text={notes.filter(Boolean).join(" ")} />
        </span>
        {first && <Badge tone="bad">First went wrong</Badge>}
        {agent && (
          <Link
            href={transcriptHref(runId, delegationId)}
            title="Open the transcript"
            className="link flex min-w-0 text-muted sm:ml-auto"
          >
            <WorkerName name={agent} scripted={scripted} />
          </Link>
        )}
      </div>
      {detail && <Prose text={detail} className="text-muted" />}
      {intervention && <Result intervention={intervention} />}
    </div>
  );
}

type MomentRowProps = { moment: Moment; run: { id: string; createdAt: string }; first: boolean };

export function MomentRow({ moment, run, first }: MomentRowProps): ReactNode {
  const { icon: Icon, tone } = lookOf(moment);
  return (
    <li className="grid break-inside-avoid grid-cols-[3.75rem_1rem_minmax(0,1fr)] gap-x-2.5 px-3 py-2.5">
      <time
        dateTime={moment.at}
        title={formatExactTime(moment.at)}
        className="whitespace-nowrap text-faint text-xs tabular-nums leading-5"
      >
        +{formatDuration(Date.parse(moment.at) - Date.parse(run.createdAt))}
      </time>
      <Icon className={`mt-0.5 ${TONE_TEXT[tone]}`} />
      <MomentWords moment={moment} runId={run.id} first={first} />
    </li>
  );
}
