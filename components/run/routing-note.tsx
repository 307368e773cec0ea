import { Route } from "lucide-react";
import type { ReactNode } from "react";
import type { Candidate, Need, Routing } from "@/server/contract/routing";
import { AgentName } from "../ui/badge";
import { Disclosure } from "../ui/disclosure";
import { formatScore, plural } from "../ui/format";
import { Notice } from "../ui/states";
import { Prose, Untrusted } from "../ui/text";
import { SupervisorNote } from "./supervisor-note";

const SOURCES: Record<Need["source"], string> = {
  named: "named",
  model: "from the classifier",
  text: "from the task's words",
};

function trustOf({ trust, samples }: Candidate): string {
  if (trust === null) return "off";
  return `${formatScore(trust)}, ${samples === 0 ? "no history" : plural(samples, "sample")}`;
}

function Candidates({ candidates }: Pick<Routing, "candidates">): ReactNode {
  return (
    <>
      <ol aria-label="Candidates" className="divide-y rounded-md border bg-surface">
        {candidates.map((candidate) => (
          <li key={candidate.agent} className="flex flex-wrap items-center justify-between gap-x-4 px-2.5 py-1.5">
            <AgentName name={candidate.agent} scripted={candidate.scripted} />
            <dl className="flex flex-wrap gap-x-4 text-xs tabular-nums leading-5">
              {Object.entries({
                Fit: `${candidate.fit.toFixed(1)}${candidate.holder ? "" : ", lacks the capability"}`,
                Trust: trustOf(candidate),
                ...(candidate.draw === null ? {} : { Draw: formatScore(candidate.draw) }),
                Load: `${candidate.load} of ${candidate.maxConcurrent}`,
              }).map(([name, value]) => (
                <div key={name} className="flex gap-1">
                  <dt className="text-faint">{name}</dt>
                  <dd>{value}</dd>
                </div>
              ))}
            </dl>
          </li>
        ))}
      </ol>
      {candidates.some(({ draw }) => draw !== null) && (
        <p className="mt-1.5 text-faint text-xs">
          A draw strays further from an agent's record the less is known of it, so that newcomers get a turn.
        </p>
      )}
    </>
  );
}

export function RoutingNote({ routing }: { routing: Routing }): ReactNode {
  const { need, reason, warning, runnerUp, candidates } = routing;
  const needs = [
    need.capability && `${need.capability} (${SOURCES[need.source]})`,
    need.domain,
    need.complexity && `${need.complexity} complexity`,
  ].filter(Boolean);
  return (
    <SupervisorNote
      icon={Route}
      title="Why this agent"
      aside={needs.length > 0 && <Untrusted text={`Needs: ${needs.join(", ")}`} />}
    >
      <Prose text={runnerUp ? `${reason}\nRunner-up: ${runnerUp.reason}` : reason} className="text-muted" />
      {warning && (
        <Notice tone="warn">
          <Prose text={warning} />
        </Notice>
      )}
      {candidates.length > 0 && (
        <Disclosure summary={plural(candidates.length, "candidate")}>
          <Candidates candidates={candidates} />
        </Disclosure>
      )}
    </SupervisorNote>
  );
}
