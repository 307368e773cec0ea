import { ArrowDownRight, ArrowUpRight } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "@/components/ui/link";
import type { Finding } from "@/server/contract/backtest";
import { Row } from "../registry/overview";
import { AgentName } from "../ui/badge";
import { Card } from "../ui/card";
import { formatNumber, shortId } from "../ui/format";
import { Status } from "../ui/status";
import { Untrusted } from "../ui/text";
import { describeFinding } from "./finding-words";

export function FindingCard({ finding }: { finding: Finding }): ReactNode {
  const { direction, examples, runs, subject } = finding;
  const Icon = direction === "more" ? ArrowUpRight : ArrowDownRight;
  return (
    <Card className="divide-y">
      <h3 className="flex gap-2 px-3 py-2.5 font-medium">
        <Icon className={direction === "more" ? "mt-0.5 text-warn" : "mt-0.5 text-info"} />
        {describeFinding(finding)}
      </h3>
      <ul aria-label="Examples" className="divide-y">
        {examples.map(({ runId, runStatus, delegationId, agent, scripted, summary, reason }) => (
          <Row key={runId}>
            <div className="min-w-56 flex-1">
              <p className={subject === "call" ? "line-clamp-2 font-mono text-xs" : "line-clamp-2"}>
                <Untrusted text={summary} />
              </p>
              <p className="text-muted">
                <Untrusted text={reason} />
              </p>
            </div>
            <AgentName name={agent} scripted={scripted} />
            <Status of="run" value={runStatus} plain />
            {/* A tab of its own, so that the unsaved draft stays open. */}
            <Link target="_blank" href={`/runs/${runId}?delegation=${delegationId}`} className="link font-mono text-xs">
              Run {shortId(runId)}
            </Link>
          </Row>
        ))}
      </ul>
      {runs > examples.length && (
        <p className="px-3 py-2 text-faint text-xs">
          The latest {examples.length} of {formatNumber(runs)} runs.
        </p>
      )}
    </Card>
  );
}
