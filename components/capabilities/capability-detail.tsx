import { Fragment, type ReactNode } from "react";
import { Link } from "@/components/ui/link";
import type { CapabilityRow, Gap, Holder } from "@/server/contract/capabilities";
import { ResourceLink, Row, Rows } from "../registry/overview";
import { Badge, ScriptedBadge } from "../ui/badge";
import { formatScore, plural } from "../ui/format";
import { Notice } from "../ui/states";
import { Coverage } from "./coverage";
import { GAP_TERMS, STANDING_TERMS } from "./terms";

export function GapBadges({ gaps }: { gaps: Gap[] }): ReactNode {
  return gaps.map((gap) => {
    const { word, icon, tone, meaning } = GAP_TERMS[gap];
    return (
      <Badge key={gap} icon={icon} tone={tone} title={meaning}>
        {word}
      </Badge>
    );
  });
}

export function trustText({ trust }: Holder): string {
  if (!trust) return "Trust is off";
  return trust.samples === 0 ? "No history" : `Trust ${formatScore(trust.score)}, ${plural(trust.samples, "outcome")}`;
}

function HolderRow({ holder }: { holder: Holder }): ReactNode {
  const standing = STANDING_TERMS[holder.standing];
  return (
    <Row>
      <ResourceLink kind="Agent" name={holder.agent} />
      {holder.scripted && <ScriptedBadge />}
      {standing && (
        <Badge icon={standing.icon} tone={standing.tone}>
          {standing.word}
        </Badge>
      )}
      <span className="text-muted tabular-nums sm:ml-auto">{trustText(holder)}</span>
      <div className="w-full">
        <Coverage {...holder} />
      </div>
    </Row>
  );
}

export function CapabilityDetail({ row, generalists }: { row: CapabilityRow; generalists: string[] }): ReactNode {
  const { holders, gaps, demand } = row;
  const fallback = generalists.length > 0 ? `go to a generalist: ${generalists.join(", ")}` : "wait in the inbox";
  const wants = [
    ...demand.agents.map((name) => (
      <Fragment key={`Agent ${name}`}>
        <ResourceLink kind="Agent" name={name} /> hands work to it
      </Fragment>
    )),
    ...demand.templates.map((name) => <Fragment key={`Template ${name}`}>The template {name} names it</Fragment>),
    ...(demand.runs > 0 ? [<Fragment key="runs">{plural(demand.runs, "recent run")} asked for it</Fragment>] : []),
  ];
  return (
    <>
      {gaps.map((gap) => (
        <Notice key={gap} tone={GAP_TERMS[gap].tone} title={GAP_TERMS[gap].word}>
          {GAP_TERMS[gap].meaning}
        </Notice>
      ))}
      <Rows
        title="Holders"
        empty={
          <>
            None, so its tasks {fallback}.{" "}
            <Link href="/agents" className="link">
              Add it to an agent
            </Link>
            .
          </>
        }
      >
        {holders.map((holder) => (
          <HolderRow key={holder.agent} holder={holder} />
        ))}
      </Rows>
      <Rows title="Asked for by" empty="No agent, template or recent run names it.">
        {wants.map((want) => (
          <Row key={want.key}>
            <span>{want}</span>
          </Row>
        ))}
      </Rows>
    </>
  );
}
