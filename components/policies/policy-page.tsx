"use client";

import type { ReactNode } from "react";
import type { Limit, Rule } from "@/server/contract/policy";
import { useCan } from "../data/session";
import { Overview, ResourceLink, Rows } from "../registry/overview";
import { type Stored, useResources } from "../registry/queries";
import { ResourcePage } from "../registry/resource-page";
import { Badge } from "../ui/badge";
import { Fact, Section } from "../ui/card";
import { Notice } from "../ui/states";
import { governs, toolsCovered } from "./coverage";
import { PolicyForm } from "./policy-form";
import { PolicyTrials } from "./policy-trials";
import { PolicyMode, RuleRow } from "./rule-row";
import { TryCall } from "./try-call";

function PolicyOverview({ policy }: { policy: Stored<"Policy"> }): ReactNode {
  const tools = useResources("Tool").data;
  const mayTry = useCan("configure");
  const governed = tools?.filter(({ name }) => governs(policy, name));
  const judgesDispatch = policy.rules.some(({ on }) => on);

  function row(rule: Rule | Limit): ReactNode {
    const isIdle = rule.tool && tools && toolsCovered(rule.tool, tools).length === 0;
    return (
      <RuleRow key={rule.name} rule={rule}>
        {isIdle && <Badge tone="warn">Matches no tool</Badge>}
        {rule.tool ? <code className="text-muted text-xs">{rule.tool}</code> : <Badge>On dispatch</Badge>}
      </RuleRow>
    );
  }

  return (
    <Overview
      resource={policy}
      facts={
        <>
          <Fact label="Mode">
            <PolicyMode policy={policy} />
          </Fact>
          <Fact label="Governs">
            {governed?.length === 0 && !judgesDispatch && "No tool yet"}
            {governed?.map(({ name }) => (
              <div key={name}>
                <ResourceLink kind="Tool" name={name} />
              </div>
            ))}
            {judgesDispatch && <div>Giving an agent a task</div>}
          </Fact>
        </>
      }
    >
      {policy.enabled && policy.mode === "shadow" && (
        <Notice tone="info" title="In shadow mode">
          What it would have said is recorded with each verdict, but it holds and blocks nothing.
        </Notice>
      )}
      <Rows
        title="Rules"
        actions={<span className="text-faint text-xs">The strictest match wins</span>}
        empty="It has no rules."
      >
        {policy.rules.map(row)}
      </Rows>
      <Rows title="Limits" empty="It sets no limit on what calls add up to.">
        {policy.limits.map(row)}
      </Rows>
      {mayTry && (
        <Section title="Try a call" description="Judged by all the stored policies. Nothing is sent.">
          <TryCall policy={policy} />
        </Section>
      )}
    </Overview>
  );
}

export function PolicyPage(): ReactNode {
  return (
    <ResourcePage
      kind="Policy"
      Form={PolicyForm}
      Trials={PolicyTrials}
      consequence="Its rules stop applying at once, also in runs that are under way."
    >
      {(policy) => <PolicyOverview policy={policy} />}
    </ResourcePage>
  );
}
