import type { Failure } from "@/server/contract/outcomes";
import type { JsonObject } from "@/server/contract/values";

export type StepOrder = {
  name?: string;
  agent?: string;
  capability?: string;
  task: string;
  /** Its output is what the run delivers, so the run's `review: always` applies to it. */
  delivered?: boolean;
};

export type StepStatus = "pending" | "active" | "succeeded" | "failed" | "cancelled";

export type StepResult = { status: StepStatus; doneBy: string | null; output: string | null; failure: Failure | null };

/**
 * What a pattern wants next. It is asked at the start and each time a stage has ended, and sees the results of all
 * stages so far. It cannot reach an agent or a tool, so nothing it orders escapes supervision.
 */
export type Plan =
  /** Once more than `maxFailures` steps have failed, the stage ends and the rest are cancelled. */
  | { type: "stage"; steps: StepOrder[]; concurrency: number; maxFailures: number }
  | { type: "succeed"; output: string; result: JsonObject | null }
  | { type: "fail"; failure: Failure; result: JsonObject | null };

export function single(step: StepOrder): Plan {
  return { type: "stage", steps: [step], concurrency: 1, maxFailures: 0 };
}
