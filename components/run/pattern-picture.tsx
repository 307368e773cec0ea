import type { ComponentType, ReactNode } from "react";
import type { Pattern } from "@/server/contract/run-request";
import type { Run } from "@/server/contract/runs";

/** Null where the tree below already says everything. */
const PICTURES: Record<Pattern, ComponentType<{ run: Run }> | null> = { delegate: null };

export function PatternPicture({ run }: { run: Run }): ReactNode {
  const Picture = PICTURES[run.pattern as Pattern];
  return Picture && <Picture run={run} />;
}
