import type { RunRequest } from "@/server/contract/run-request";
import { type Plan, type StepResult, single } from "./plan";

export function planDelegate({ task, agent, capability }: RunRequest, stages: StepResult[][]): Plan {
  const step = stages[0]?.[0];
  if (!step) return single({ task, agent, capability, delivered: true });
  if (step.failure) return { type: "fail", failure: step.failure, result: null };
  return { type: "succeed", output: step.output ?? "", result: null };
}
