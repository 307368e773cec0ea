import { z } from "zod";

/** Statuses in which a call has no result yet. docs/gate.md draws the moves between them. */
const OPEN_CALL_STATUSES = ["proposed", "held", "deferred", "approved", "running", "delegated", "unknown"] as const;

/** Why a call went back to the agent without running. */
export const REFUSALS = [
  "invalid",
  "disabled",
  "revise",
  "blocked",
  "rejected",
  "expired",
  "repeated",
  "withdrawn",
  "cancelled",
] as const;
const refusalSchema = z.enum(REFUSALS);
export type Refusal = z.infer<typeof refusalSchema>;

export type CallStatus = (typeof OPEN_CALL_STATUSES)[number] | "succeeded" | "failed" | Refusal;

export function isOpenCall(status: CallStatus): boolean {
  return OPEN_CALL_STATUSES.some((open) => open === status);
}
