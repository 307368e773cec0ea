import { v7 as newId } from "uuid";
import type { Outcome } from "@/server/contract/outcomes";
import type { Intervention, InterventionAction } from "@/server/contract/supervision";
import { type Breach, rounded } from "@/server/rules/monitors";
import { updateDelegation } from "@/server/store/delegations";
import {
  insertIntervention,
  resolveIntervention,
  toIntervention,
  unresolvedInterventions,
} from "@/server/store/interventions";
import type { DelegationRow, InterventionRow, StepRow } from "@/server/store/rows";
import type { RunChange } from "@/server/store/run-change";
import { updateStep } from "@/server/store/steps";
import type { Work } from "../context/work";

const KEEPS_THE_AGENT: InterventionAction[] = ["correct", "wrap_up", "refuse"];

const RESULT_OF: Record<Outcome, Intervention["result"]> = {
  succeeded: "recovered",
  failed: "not_recovered",
  redirected: "not_recovered",
  cancelled: "cancelled",
};

function tokensOf({ inputTokens, outputTokens }: DelegationRow): number {
  return inputTokens + outputTokens;
}

export function resolve(
  change: RunChange,
  row: InterventionRow,
  result: Intervention["result"],
  after: Pick<Intervention, "observedAfter" | "tokens"> = { observedAfter: null, tokens: null },
): void {
  resolveIntervention(change.tx, row, { result, ...after });
  change.emit("intervention.resolved", { id: row.id, result, ...after }, row.delegationId);
}

async function awaitingAgent(change: RunChange, delegation: DelegationRow): Promise<InterventionRow[]> {
  const rows = await unresolvedInterventions(change.tx, delegation.runId, delegation.stepId);
  return rows.filter(({ delegationId, action }) => delegationId === delegation.id && KEEPS_THE_AGENT.includes(action));
}

function insert({ change, delegation, step }: Work, breach: Breach, action: InterventionAction): void {
  const { reason, message, observed, threshold } = breach;
  const row: InterventionRow = {
    id: newId(),
    runId: delegation.runId,
    stepId: step.id,
    delegationId: delegation.id,
    agent: delegation.agent,
    reason,
    message,
    observed,
    threshold,
    action,
    at: new Date(),
    result: null,
    observedAfter: null,
    tokens: null,
    tokensBefore: tokensOf(delegation),
  };
  insertIntervention(change.tx, row);
  change.emit("intervention.made", toIntervention(row), delegation.id);
}

export async function recordIntervention(work: Work, breach: Breach, action: InterventionAction): Promise<void> {
  const { change, delegation, step } = work;
  // The same fault again is the verdict on the last attempt to mend it.
  for (const earlier of step.intervened ? await awaitingAgent(change, delegation) : []) {
    if (earlier.reason !== breach.reason) continue;
    const tokens = tokensOf(delegation) - earlier.tokensBefore;
    resolve(change, earlier, "not_recovered", { observedAfter: breach.observed, tokens });
  }
  insert(work, breach, action);
  updateDelegation(change.tx, delegation, { interventions: delegation.interventions + 1 });
  if (!step.intervened) updateStep(change.tx, step, { intervened: true });
}

/** Records breaches that are not acted on, once for each reason in a delegation. */
export function recordObserved(work: Work, breaches: Breach[]): void {
  const { change, delegation } = work;
  for (const breach of breaches) {
    if (delegation.observedReasons.includes(breach.reason)) continue;
    insert(work, breach, "observe");
    updateDelegation(change.tx, delegation, { observedReasons: [...delegation.observedReasons, breach.reason] });
  }
}

/** A correction has helped if the delegation that got it went on to succeed. */
export async function resolveCorrections(
  change: RunChange,
  delegation: DelegationRow,
  outcome: Outcome,
): Promise<void> {
  const latest: Partial<Record<Intervention["reason"], number | null>> = {
    off_topic: delegation.drift,
    quality_below_threshold: delegation.quality,
    timeout: rounded(delegation.workedMs / 1000),
    budget_exceeded: delegation.outputTokens,
  };
  for (const row of await awaitingAgent(change, delegation)) {
    const after = { observedAfter: latest[row.reason] ?? null, tokens: tokensOf(delegation) - row.tokensBefore };
    resolve(change, row, RESULT_OF[outcome], after);
  }
}

/** A redirect or an escalation has helped if its step was done in the end. With no step, all of the run's are meant. */
export async function resolveTheRest(change: RunChange, outcome: Outcome, step?: StepRow): Promise<void> {
  for (const row of await unresolvedInterventions(change.tx, change.run.id, step?.id)) {
    resolve(change, row, RESULT_OF[outcome]);
  }
}
