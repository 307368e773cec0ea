"use client";

import dynamic from "next/dynamic";
import { type ReactNode, useState } from "react";
import { Link } from "@/components/ui/link";
import type { TrustChange } from "@/server/contract/supervision";
import { Row } from "../registry/overview";
import type { Stored } from "../registry/queries";
import { Button } from "../ui/button";
import { Card, Section } from "../ui/card";
import { ErrorNotice, Notice, Skeleton } from "../ui/states";
import { Status } from "../ui/status";
import { RelativeTime } from "../ui/time";
import { lineStyle } from "./trust-lines";
import { TrustScore } from "./trust-score";
import { delegationHref, useTrust, useTrustChanges, useTrustSettings } from "./use-trust";

const TrustChart = dynamic(() => import("./trust-chart"), {
  ssr: false,
  loading: () => (
    <div className="h-52 p-3">
      <Skeleton className="h-full" />
    </div>
  ),
});

const FIRST_ROWS = 5;
const MORE_ROWS = 50;

function ChangeRow({ change }: { change: TrustChange }): ReactNode {
  const { capability, before, score, succeeded, quality, at } = change;
  return (
    <Row>
      <span className="w-24">
        <Status of="run" value={succeeded ? "succeeded" : "failed"} plain />
      </span>
      <Link href={delegationHref(change)} className="link font-medium tabular-nums">
        {before.toFixed(2)} to {score.toFixed(2)}
        <span className="sr-only"> in {capability}: open the delegation</span>
      </Link>
      <span className="flex-1 text-muted max-sm:order-last max-sm:basis-full">
        {capability}, {quality === null ? "unscored" : `quality ${quality.toFixed(2)}`}
      </span>
      <span className="ml-auto text-muted">
        <RelativeTime at={at} />
      </span>
    </Row>
  );
}

export function TrustSection({ agent }: { agent: Stored<"Agent"> }): ReactNode {
  const scores = useTrust(agent.name, agent.version);
  const history = useTrustChanges(agent.name);
  const settings = useTrustSettings();
  const [rows, setRows] = useState(FIRST_ROWS);
  const changes = history.data?.pages.flatMap(({ items }) => items);
  const error = scores.error ?? history.error;
  if (!scores.data || !changes || !settings) {
    return <Section title="Trust">{error ? <ErrorNotice error={error} /> : <Skeleton className="h-10" />}</Section>;
  }

  function showMore(loaded: number): void {
    setRows(rows + MORE_ROWS);
    if (rows + MORE_ROWS > loaded && history.hasNextPage) void history.fetchNextPage();
  }

  const capabilities = scores.data.map(({ capability }) => capability);
  const rules = (
    <Link href="/thresholds/default" className="link text-muted">
      How it is weighed
    </Link>
  );
  return (
    <Section title="Trust" actions={rules}>
      {!settings.enabled && <Notice>Trust is switched off in the default thresholds.</Notice>}
      <Card className="divide-y">
        <ul aria-label="Trust by capability" className="divide-y">
          {scores.data.map((trust, index) => (
            <Row key={trust.capability}>
              {changes.length > 0 && (
                <svg aria-hidden="true" width={20} height={4}>
                  <line x1={0} x2={20} y1={2} y2={2} {...lineStyle(index)} />
                </svg>
              )}
              <span className="flex-1 font-medium">{trust.capability}</span>
              <TrustScore trust={trust} settings={settings} />
            </Row>
          ))}
          {capabilities.length === 0 && (
            <Row>
              <span className="flex-1 text-muted">Each task that it finishes or fails moves this score.</span>
              <TrustScore trust={undefined} settings={settings} />
            </Row>
          )}
        </ul>
        {changes.length > 0 && (
          <>
            <TrustChart changes={changes} capabilities={capabilities} reviewBelow={settings.reviewBelow} />
            <ul aria-label="Changes to trust" className="divide-y">
              {changes.slice(0, rows).map((change) => (
                <ChangeRow key={change.delegationId} change={change} />
              ))}
            </ul>
          </>
        )}
        {(changes.length > rows || history.hasNextPage) && (
          <div className="px-3 py-2">
            <Button size="sm" busy={history.isFetchingNextPage} onClick={() => showMore(changes.length)}>
              Show earlier changes
            </Button>
          </div>
        )}
      </Card>
    </Section>
  );
}
