import { type AgentFacts, type Facts, mayReadCalls } from "@/server/rules/policy";
import { callsBefore } from "@/server/store/calls";
import { loadDelegation } from "@/server/store/delegations";
import type { DelegationRow } from "@/server/store/rows";
import type { RunChange } from "@/server/store/run-change";
import { scoreOf, trustIn } from "../supervise/trust";
import type { Work } from "../work/work";

/** Scopes are read as they are now, so that taking one away protects runs already under way. */
async function agentFacts(
  change: RunChange,
  { agent: name, capability }: DelegationRow,
  trust: number,
): Promise<AgentFacts> {
  const scopes = (await change.currentRegistry()).agents.get(name)?.scopes ?? [];
  return { name, scopes, capability, trust };
}

/** Who is acting, and in what run. `beforeCallId` leaves out that call and those proposed after it. */
export async function circumstancesOf(work: Work, beforeCallId?: string): Promise<Omit<Facts, "args" | "tool">> {
  const { change, delegation, step } = work;
  const { id, pattern, labels, inputTokens, outputTokens, usd } = change.run;
  const above: AgentFacts[] = [];
  for (const parentId of step.lineage) {
    const parent = await loadDelegation(change.tx, parentId);
    above.push(await agentFacts(change, parent, await trustIn(change, parent.agent, parent.capability)));
  }
  const agent = await agentFacts(change, delegation, await scoreOf(change, work.trustRecord));
  const calls = mayReadCalls(await change.currentRegistry()) ? await callsBefore(change.tx, id, beforeCallId) : [];
  const run = { id, pattern, labels, tokens: inputTokens + outputTokens, usd, calls };
  return { agent, above, run };
}
