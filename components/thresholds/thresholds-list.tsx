"use client";

import type { ReactNode } from "react";
import { DEFAULT_THRESHOLDS } from "@/server/contract/thresholds";
import { BacktestSection } from "../backtest/backtest-section";
import { ResourceList } from "../registry/resource-list";
import { formatNumber, plural } from "../ui/format";
import { ThresholdsForm } from "./thresholds-form";

function describeLimits(seconds: number | null, tokens: number | null): string {
  const limits = [seconds !== null && `${formatNumber(seconds)} s`, tokens !== null && plural(tokens, "token")];
  return limits.filter(Boolean).join(", ") || "None";
}

export function ThresholdsList(): ReactNode {
  return (
    <ResourceList
      kind="Thresholds"
      Form={ThresholdsForm}
      Trials={BacktestSection}
      blank={{}}
      lesson="Thresholds are the numbers at which the supervisor steps in."
      badge={({ name }) =>
        name === DEFAULT_THRESHOLDS.name && (
          <span className="shrink-0 text-faint max-lg:hidden">Unless another is named.</span>
        )
      }
      columns={[
        {
          title: "Without progress",
          className: "w-44",
          cell: (set) => describeLimits(set.maxSecondsWithoutProgress, set.maxTokensWithoutProgress),
        },
        {
          title: "Hard limits",
          className: "w-44 max-md:hidden",
          cell: ({ maxSeconds, maxTokens }) => describeLimits(maxSeconds, maxTokens),
        },
        {
          title: "Only observed",
          className: "w-32 max-xl:hidden",
          cell: ({ observe }) => (observe.length > 0 ? plural(observe.length, "monitor") : "None"),
        },
        { title: "Judge", className: "w-36 max-xl:hidden", cell: ({ judge }) => judge ?? "None" },
      ]}
    />
  );
}
