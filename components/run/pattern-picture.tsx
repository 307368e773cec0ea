import type { ComponentType, ReactNode } from "react";
import type { Pattern } from "@/server/contract/run-request";
import type { Run } from "@/server/contract/runs";

/** A pattern with no picture is told by the tree alone. */
const PICTURES: Partial<Record<Pattern, ComponentType<{ run: Run }>>> = {};

export function PatternPicture({ run }: { run: Run }): ReactNode {
  const Picture = PICTURES[run.pattern as Pattern];
  return Picture && <Picture run={run} />;
}
