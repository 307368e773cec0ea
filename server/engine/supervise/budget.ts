import type { Prompt } from "@/server/connectors/agents/types";
import { type Allowance, allowanceFor } from "@/server/rules/budget";
import { reservedBudget, updateDelegation } from "@/server/store/delegations";
import { agentOf, type Work } from "../context/work";
import { estimatePromptTokens } from "../monitor/meter";
import { intervene } from "./intervene";

/** The `allowance` is null for a run without a budget. */
type Answer = { type: "go"; allowance: Extract<Allowance, { type: "go" }> | null } | { type: "wait" | "ended" };

/** Whether the run's budget has room for a turn with this prompt. */
export async function askBudget(work: Work, prompt: Prompt): Promise<Answer> {
  const { change, delegation, thresholds, step } = work;
  const { budget, id, inputTokens, outputTokens, usd } = change.run;
  // Running out of budget must not stop a saga from being undone.
  if (!budget || step.role === "compensation") return { type: "go", allowance: null };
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
  if (allowance.type === "go") return { type: "go", allowance };
  if (allowance.type === "exhausted")
    return { type: (await intervene(work, allowance.breach)) === "ended" ? "ended" : "wait" };
  updateDelegation(change.tx, delegation, { waitingFor: "budget" });
  return { type: "wait" };
}
