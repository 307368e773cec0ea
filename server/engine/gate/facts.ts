import { needsEarlierCalls } from "@/server/rules/earlier-calls";
import type { AgentFacts, Facts } from "@/server/rules/policy";
import { callsBefore } from "@/server/store/calls";
import { loadDelegation } from "@/server/store/delegations";
import type { CallRow, DelegationRow } from "@/server/store/rows";
import type { RunChange } from "@/server/store/run-change";
import { scoreOf, trustIn } from "../context/trust";
import type { Work } from "../context/work";

/** Scopes are read as they are now, so that taking one away protects runs already under way. */
async function agentFacts(
  change: RunChange,
  { agent: name, capability }: DelegationRow,
  trust: number,
): Promise<AgentFacts> {
  const scopes = (await change.currentRegistry()).agents.get(name)?.scopes ?? [];
  return { name, scopes, capability, trust };
}

/** Who is acting, and in what run, for a call or, with none, for a dispatch. */
export async function circumstancesOf(work: Work, call?: CallRow): Promise<Omit<Facts, "args" | "tool">> {
  const { change, delegation, step } = work;
  const { id, pattern, labels, inputTokens, outputTokens, usd } = change.run;
  const above: AgentFacts[] = [];
  for (const parentId of step.lineage) {
    const parent = await loadDelegation(change.tx, parentId);
    above.push(await agentFacts(change, parent, await trustIn(change, parent.agent, parent.capability)));
  }
  const agent = await agentFacts(change, delegation, await scoreOf(change, work.trustRecord));
  const isRead = needsEarlierCalls(await change.currentRegistry(), call?.tool);
  const calls = isRead ? await callsBefore(change.tx, id, call?.seq ?? change.run.lastSeq + 1) : [];
  const run = { id, pattern, labels, tokens: inputTokens + outputTokens, usd, ...(calls && { calls }) };
  return { agent, above, run };
}
