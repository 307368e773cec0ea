"use client";

import type { ReactNode } from "react";
import { DEFAULT_THRESHOLDS } from "@/server/contract/thresholds";
import { BacktestSection } from "../backtest/backtest-section";
import { ResourceList } from "../registry/resource-list";
import { formatNumber } from "../ui/format";
import { ThresholdsForm } from "./thresholds-form";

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
          <span className="shrink-0 text-faint max-lg:hidden">For every run that names no other set.</span>
        )
      }
      columns={[
        { title: "Time", className: "w-20", cell: ({ maxSeconds }) => `${formatNumber(maxSeconds)} s` },
        {
          title: "Silence",
          className: "w-20 max-md:hidden",
          cell: ({ maxIdleSeconds }) => `${formatNumber(maxIdleSeconds)} s`,
        },
        { title: "Tokens", className: "w-24", cell: ({ maxTokens }) => formatNumber(maxTokens) },
        { title: "Judge", className: "w-36 max-xl:hidden", cell: ({ judge }) => judge ?? "None" },
      ]}
    />
  );
}
