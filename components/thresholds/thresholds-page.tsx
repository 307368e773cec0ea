"use client";

import { useParams } from "next/navigation";
import type { ReactNode } from "react";
import { DEFAULT_THRESHOLDS, type Thresholds } from "@/server/contract/thresholds";
import type { Json } from "@/server/contract/values";
import { BacktestSection } from "../backtest/backtest-section";
import { isBuiltIn } from "../registry/built-in";
import { asText, valueAt } from "../registry/draft";
import { ConnectorFacts, Overview, ResourceLink } from "../registry/overview";
import { type Stored, useResources } from "../registry/queries";
import { ResourcePage } from "../registry/resource-page";
import { ScriptedBadge } from "../ui/badge";
import { Card, Fact, Section } from "../ui/card";
import { formatNumber } from "../ui/format";
import { REASON_WORDS } from "../ui/reasons";
import { Notice } from "../ui/states";
import { ADVISOR_GROUP, type Group, LADDER_GROUP, LIMIT_GROUPS, type Setting, TRUST_GROUP } from "./settings";
import { ThresholdsForm } from "./thresholds-form";

function AgentValue({ name }: { name: string }): ReactNode {
  const scripted = useResources("Agent").data?.find((agent) => agent.name === name)?.scripted;
  return (
    <span className="flex flex-wrap items-center justify-end gap-x-2">
      <ResourceLink kind="Agent" name={name} />
      {scripted && <ScriptedBadge />}
    </span>
  );
}

function shown({ type, without }: Setting, value: Json | undefined): ReactNode {
  if (type === "switch") return value ? "On" : "Off";
  if (type === "agent") return value ? <AgentValue name={asText(value)} /> : without;
  if (value === null) return without;
  return `${formatNumber(Number(value))}${type === "seconds" ? " s" : ""}`;
}

function GroupValues({ group, thresholds }: { group: Group; thresholds: Thresholds }): ReactNode {
  return (
    <Section title={group.title} description={group.about}>
      <Card>
        <dl className="divide-y">
          {group.settings.map((setting) => (
            <div key={setting.path} className="flex min-h-10 items-center justify-between gap-4 px-3 py-2">
              <dt className="flex min-w-0 gap-x-3 max-sm:flex-col">
                <span className="shrink-0 font-medium sm:w-44">{setting.label}</span>
                <span className="text-faint">{setting.hint}</span>
              </dt>
              <dd className="wrap-anywhere max-w-1/2 shrink-0 text-right tabular-nums">
                {shown(setting, valueAt(thresholds, setting.path))}
              </dd>
            </div>
          ))}
        </dl>
      </Card>
    </Section>
  );
}

function ThresholdsOverview({ thresholds }: { thresholds: Stored<"Thresholds"> }): ReactNode {
  const { name, embeddings, observe } = thresholds;
  return (
    <Overview
      resource={thresholds}
      facts={
        <>
          <Fact label="Applies to">
            {name === DEFAULT_THRESHOLDS.name
              ? "All work for which no other set is named"
              : "The agents and runs that name it"}
          </Fact>
          <Fact label="Only observed">
            {observe.map((reason) => REASON_WORDS[reason]).join(", ") || "Nothing: every monitor acts"}
          </Fact>
          <Fact label="Drift score">{embeddings ? "From embeddings" : "Built in: it compares words"}</Fact>
          {embeddings && <ConnectorFacts connector={embeddings} />}
        </>
      }
    >
      {isBuiltIn(thresholds) && <Notice>These built-in values apply until an admin edits them.</Notice>}
      {[...LIMIT_GROUPS, LADDER_GROUP, ADVISOR_GROUP, TRUST_GROUP].map((group) => (
        <GroupValues key={group.title} group={group} thresholds={thresholds} />
      ))}
    </Overview>
  );
}

export function ThresholdsPage(): ReactNode {
  const isDefault = useParams().name === DEFAULT_THRESHOLDS.name;
  return (
    <ResourcePage
      kind="Thresholds"
      Form={ThresholdsForm}
      Trials={BacktestSection}
      consequence={`${isDefault ? "The built-in values apply again" : "New runs can no longer name it"}. Runs under way keep their limits.`}
    >
      {(thresholds) => <ThresholdsOverview thresholds={thresholds} />}
    </ResourcePage>
  );
}
