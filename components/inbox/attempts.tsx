import type { ReactNode } from "react";
import type { Escalation } from "@/server/contract/escalations";
import { AgentName } from "../ui/badge";
import { plural } from "../ui/format";
import { REASON_WORDS } from "../ui/reasons";
import { Prose } from "../ui/text";

export function Attempts({ history }: Pick<Escalation, "history">): ReactNode {
  const attempts = history.map((attempt, index) => ({ ...attempt, number: index + 1 }));
  return (
    <ol aria-label="Attempts" className="divide-y rounded-md border">
      {attempts.map(({ number, agent, scripted, corrections, failure }) => (
        <li key={number} className="flex gap-3 px-3 py-2">
          <span className="text-faint tabular-nums">{number}</span>
          <div className="min-w-0 flex-1">
            <div className="flex flex-wrap items-center justify-between gap-x-3 font-medium">
              <AgentName name={agent} scripted={scripted} />
              <span>
                {failure && REASON_WORDS[failure.reason]}
                {corrections > 0 && (
                  <span className="font-normal text-muted"> after {plural(corrections, "correction")}</span>
                )}
              </span>
            </div>
            {failure && <Prose text={failure.message} className="text-muted text-xs leading-5" />}
          </div>
        </li>
      ))}
    </ol>
  );
}
