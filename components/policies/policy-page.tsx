"use client";

import type { ReactNode } from "react";
import { Overview, ResourceLink, Rows } from "../registry/overview";
import { type Stored, useResources } from "../registry/queries";
import { ResourcePage } from "../registry/resource-page";
import { Badge } from "../ui/badge";
import { Fact } from "../ui/card";
import { covers } from "./coverage";
import { PolicyForm } from "./policy-form";
import { PolicyMode, RuleRow } from "./rule-row";

function PolicyOverview({ policy }: { policy: Stored<"Policy"> }): ReactNode {
  const tools = useResources("Tool").data;
  const governed = tools?.filter(({ name }) => policy.rules.some((rule) => covers(rule.tool, name)));
  return (
    <Overview
      resource={policy}
      facts={
        <>
          <Fact label="Mode">
            <PolicyMode policy={policy} />
          </Fact>
          <Fact label="Governs">
            {governed?.length === 0 && "No tool yet"}
            {governed?.map(({ name }) => (
              <div key={name}>
                <ResourceLink kind="Tool" name={name} />
              </div>
            ))}
          </Fact>
        </>
      }
    >
      <Rows
        title="Rules"
        actions={<span className="text-faint text-xs">The strictest match wins</span>}
        empty="It has no rules, so it decides nothing."
      >
        {policy.rules.map((rule) => (
          <RuleRow key={rule.name} rule={rule}>
            {tools?.some(({ name }) => covers(rule.tool, name)) === false && <Badge tone="warn">Matches no tool</Badge>}
            <code className="text-muted text-xs">{rule.tool}</code>
          </RuleRow>
        ))}
      </Rows>
    </Overview>
  );
}

export function PolicyPage(): ReactNode {
  return (
    <ResourcePage
      kind="Policy"
      Form={PolicyForm}
      consequence="Its rules stop applying at once, also in runs that are under way."
    >
      {(policy) => <PolicyOverview policy={policy} />}
    </ResourcePage>
  );
}
