import type { Actor } from "@/server/contract/access";
import { badInput, WatchbillError } from "@/server/contract/errors";
import type { Decision, Escalation } from "@/server/contract/escalations";
import { applyDecision, expireIfOverdue } from "@/server/engine/decisions/decide";
import { decisionProblems } from "@/server/rules/check-decision";
import { loadEscalation, toEscalation } from "@/server/store/read-escalations";
import { changeRun } from "@/server/store/run-change";

function tooLate({ status, decision, closedAt }: Escalation): WatchbillError {
  if (status === "expired") return new WatchbillError("CONFLICT", `This item expired at ${closedAt}, which denied it.`);
  if (!decision) return new WatchbillError("CONFLICT", `This item became void at ${closedAt}: its run has moved on.`);
  const edit = decision.args ? ` with ${JSON.stringify(decision.args)}` : "";
  return new WatchbillError("CONFLICT", `${decision.by.name} already ${status} this${edit} at ${closedAt}.`);
}

export async function decideEscalation(id: string, decision: Decision, by: Actor): Promise<Escalation> {
  const { runId, kind } = await loadEscalation(id);
  const problems = decisionProblems(kind, decision);
  if (problems.length > 0) throw badInput(...problems);

  const { escalation, decided } = await changeRun(runId, async (change) => {
    // Read again under the run's lock: of all who decide at once, exactly one finds it open.
    const row = await loadEscalation(id, change.tx);
    await expireIfOverdue(change, row);
    const decided = row.status === "open";
    if (decided) await applyDecision(change, row, decision, by);
    return { escalation: toEscalation(row), decided };
  });
  if (!decided) throw tooLate(escalation);
  return escalation;
}
