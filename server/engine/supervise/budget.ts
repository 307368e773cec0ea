import type { Prompt } from "@/server/connectors/agents/types";
import { type Allowance, allowanceFor } from "@/server/rules/budget";
import { firstWaitingForBudget, reservedBudget, updateDelegation } from "@/server/store/delegations";
import type { RunChange } from "@/server/store/run-change";
import { requeue } from "../run/waiting";
import { estimatePromptTokens } from "../work/meter";
import { agentOf, type Work } from "../work/work";
import { intervene } from "./intervene";

/** Null for a run without a budget. Unless the answer is `go`, the delegation has been held or ended. */
export async function askBudget(work: Work, prompt: Prompt): Promise<Allowance | null> {
  const { change, delegation, thresholds, step } = work;
  const { budget, id, inputTokens, outputTokens, usd } = change.run;
  // Running out of budget must not stop a saga from being undone.
  if (!budget || step.role === "compensation") return null;
  const allowance = allowanceFor(
    budget,
    { tokens: inputTokens + outputTokens, usd },
    await reservedBudget(change.tx, id),
    {
      inputTokens: estimatePromptTokens(prompt),
      outputTokens: thresholds.maxTokens - delegation.outputTokens,
      price: agentOf(work).price,
    },
  );
  if (allowance.type === "wait") await updateDelegation(change.tx, delegation, { heldFor: "budget" });
  if (allowance.type === "exhausted") await intervene(work, allowance.breach);
  return allowance;
}

/** Lets the first in line for the budget ask again. It passes the turn on in its turn, so no crowd wakes at once. */
export async function passBudgetOn(change: RunChange): Promise<void> {
  const next = change.run.budget && (await firstWaitingForBudget(change.tx, change.run.id));
  if (!next) return;
  await updateDelegation(change.tx, next, { heldFor: null });
  await requeue(change, next);
}
