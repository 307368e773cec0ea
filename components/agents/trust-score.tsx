"use client";

import { Eye } from "lucide-react";
import type { ReactNode } from "react";
import type { Agent } from "@/server/contract/agent";
import type { Trust } from "@/server/contract/supervision";
import type { TrustSettings } from "@/server/contract/thresholds";
import { Badge } from "../ui/badge";
import { plural } from "../ui/format";
import { Skeleton } from "../ui/states";
import { useEveryTrust, useTrustSettings } from "./use-trust";

function isUnderReview({ score, samples }: Trust, { enabled, minSamples, reviewBelow }: TrustSettings): boolean {
  return enabled && samples >= minSamples && score < reviewBelow;
}

export function TrustScore({ trust, settings }: { trust: Trust | undefined; settings: TrustSettings }): ReactNode {
  if (!trust || trust.samples === 0) return <span className="text-muted">0.5, no history</span>;
  const { score, samples } = trust;
  return (
    <span className="inline-flex items-center gap-2 whitespace-nowrap tabular-nums">
      <span className="font-medium text-ink">{score.toFixed(2)}</span>
      {isUnderReview(trust, settings) ? (
        <Badge
          tone="warn"
          icon={Eye}
          title={`Below ${settings.reviewBelow} after ${plural(samples, "outcome")}: its calls with effects and its output need approval.`}
        >
          Under review
        </Badge>
      ) : (
        <span className="text-faint">{plural(samples, "outcome")}</span>
      )}
    </span>
  );
}

/** An agent's weakest capability, which is the one that may need attention. */
export function LowestTrust({ agent }: { agent: Agent }): ReactNode {
  const { data: every, error } = useEveryTrust();
  const settings = useTrustSettings(agent);
  if (!every || !settings) return error ? "Unavailable" : <Skeleton className="h-3 w-24" />;
  if (!settings.enabled) return "Off";
  const tried = (every.get(agent.name) ?? [])
    .filter(({ samples }) => samples > 0)
    .toSorted((a, b) => a.score - b.score);
  const reviewed = tried.find((trust) => isUnderReview(trust, settings));
  return <TrustScore trust={reviewed ?? tried[0]} settings={settings} />;
}
