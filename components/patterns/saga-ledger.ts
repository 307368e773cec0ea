import type { RequestFor } from "@/server/contract/run-request";
import type { Step } from "@/server/contract/steps";

type SagaStep = RequestFor<"saga">["steps"][number];

/** What has become of a step's effect. */
export type Fate = "none" | "done" | "to_undo" | "undoing" | "undone" | "undone_by_hand" | "stuck" | "left" | "final";

export type LedgerRow = { spec: SagaStep; action: Step | undefined; compensation: Step | undefined; fate: Fate };

function fateOf(spec: SagaStep, last: Step | undefined, unwinding: boolean): Fate {
  if (!last || (last.role === "action" && last.status !== "succeeded")) return "none";
  if (last.role !== "action" && last.status === "succeeded")
    return last.role === "ruling" ? "undone_by_hand" : "undone";
  if (!unwinding) return "done";
  if (last.role === "action") return spec.compensation ? "to_undo" : "final";
  if (last.role === "compensation") return "undoing";
  return last.status === "failed" ? "left" : "stuck";
}

/** `stopped`: the run has failed or been cancelled. After a retry, a step is told by its latest action. */
export function ledgerOf(
  specs: SagaStep[],
  steps: Step[],
  stopped: boolean,
): { rows: LedgerRow[]; unwinding: boolean } {
  const unwinding = stopped || (steps.at(-1)?.role ?? "action") !== "action";
  const rows = specs.map((spec) => {
    const own = steps.filter(({ name }) => name === spec.name);
    const [action, ...undoing] = own.slice(own.findLastIndex(({ role }) => role === "action"));
    const compensation = undoing.findLast(({ role }) => role === "compensation");
    return { spec, action, compensation, fate: fateOf(spec, own.at(-1), unwinding) };
  });
  return { rows, unwinding };
}
