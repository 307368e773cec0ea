import type { ReactNode } from "react";
import type { Intervention } from "@/server/contract/supervision";
import { Status } from "../ui/status";

/** Nothing was done about a breach that was only observed, so no result is awaited. */
export function InterventionResult({ intervention: { action, result } }: { intervention: Intervention }): ReactNode {
  if (action === "observe" && result === null) return <span className="text-muted">Not acted on</span>;
  return <Status of="result" value={result ?? "pending"} plain />;
}
