"use client";

import { RotateCcw } from "lucide-react";
import dynamic from "next/dynamic";
import { type ReactNode, useState } from "react";
import { Link } from "@/components/ui/link";
import type { TrustChange } from "@/server/contract/supervision";
import { useCan } from "../data/session";
import { resourceHref } from "../registry/kinds";
import { Row } from "../registry/overview";
import type { Stored } from "../registry/queries";
import { Button } from "../ui/button";
import { Card, Section } from "../ui/card";
import { Confirm } from "../ui/confirm";
import { ErrorNotice, Notice, Skeleton } from "../ui/states";
import { Status } from "../ui/status";
import { RelativeTime } from "../ui/time";
import { lineStyle } from "./trust-lines";
import { TrustScore } from "./trust-score";
import { delegationHref, resetTrust, thresholdsOf, useTrust, useTrustChanges, useTrustSettings } from "./use-trust";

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

const SOURCES: Record<TrustChange["source"], string> = {
  outcome: "by how it ended",
  test: "by a test",
  review: "by a review",
  feedback: "by feedback",
};

function ChangeRow({ change }: { change: TrustChange }): ReactNode {
  const { capability, before, score, succeeded, quality, source, at } = change;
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
        {capability}, {SOURCES[source]}, {quality === null ? "unscored" : `quality ${quality.toFixed(2)}`}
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
  const settings = useTrustSettings(agent);
  const mayReset = useCan("configure");
  const [resetting, setResetting] = useState(false);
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
  const actions = (
    <>
      <Link href={resourceHref({ kind: "Thresholds", name: thresholdsOf(agent) })} className="link text-muted">
        How it is weighed
      </Link>
      {mayReset && scores.data.some(({ samples }) => samples > 0) && (
        <Button size="sm" icon={RotateCcw} onClick={() => setResetting(true)}>
          Reset trust
        </Button>
      )}
    </>
  );
  return (
    <Section title="Trust" actions={actions}>
      {resetting && (
        <Confirm
          title={`Reset the trust in ${agent.name}?`}
          description="Its scores and their history are forgotten, in every capability, and it starts again at 0.5. If it is under review for low trust, that ends. This cannot be undone."
          action="Reset trust"
          askReason
          onConfirm={(reason) => resetTrust(agent.name, reason)}
          onClose={() => setResetting(false)}
        />
      )}
      {!settings.enabled && <Notice>Trust is switched off in its thresholds.</Notice>}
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
                <ChangeRow key={`${change.delegationId} ${change.at} ${change.source}`} change={change} />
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
