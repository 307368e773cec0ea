import { v7 as newId } from "uuid";
import { chooseAgent } from "@/server/rules/routing";
import { insertDelegation } from "@/server/store/delegations";
import type { StepRow } from "@/server/store/rows";
import type { RunChange } from "@/server/store/run-change";
import { noteQueued } from "./waiting";

/** Each point of priority is worth this much waiting, so low priority is slower and never starved. */
const MS_PER_PRIORITY = 30_000;

/** Hands a step to an agent. False when nobody can take it. */
export async function dispatch(change: RunChange, step: StepRow): Promise<boolean> {
  const { run } = change;
  const agent = chooseAgent(await change.pinnedRegistry(), step);
  if (!agent) return false;
  const id = newId();
  const facts = {
    stepId: step.id,
    parentId: null,
    agent: agent.name,
    agentVersion: agent.version,
    scripted: agent.scripted,
    capability: step.capability,
  };
  const queueAt = new Date(Date.now() - run.priority * MS_PER_PRIORITY);
  await insertDelegation(change.tx, { ...facts, id, runId: run.id, revision: run.revision, queueAt });
  change.emit("delegation.dispatched", { ...facts, task: step.task }, id);
  noteQueued(change, agent.name);
  return true;
}
