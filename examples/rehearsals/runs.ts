import type { SampleRun } from "../agents/script";
import { auditor } from "./auditor";
import { drifter } from "./drifter";
import { lead } from "./lead";
import { RETURNS_TASK as task } from "./lines";
import { looper } from "./looper";
import { overspender } from "./overspender";
import { pretender } from "./pretender";
import { IMPASSE, rambler } from "./ramblers";
import { skimper } from "./skimper";
import { staller } from "./staller";
import { trainee } from "./trainee";
import { REHEARSAL } from "./understudy";

/** Naming both an agent and a capability fixes who begins and who takes over, whatever their trust has become. */
export const REHEARSAL_RUNS: SampleRun[] = [
  {
    title: "Drift, corrected",
    description: "The agent wanders off the subject. It is stopped in mid-sentence, corrected, and recovers.",
    request: { task, agent: drifter.agent.name },
  },
  {
    title: "A loop, broken",
    description: "The agent makes the same call three times. Told so, it answers with what it has.",
    request: { task: "Say what happened to order 1044", agent: looper.agent.name },
  },
  {
    title: "A made-up call, caught",
    description: "The agent writes a call as text and invents the result. Corrected, it makes the real one.",
    request: { task: "Say what happened to order 1043", agent: pretender.agent.name },
  },
  {
    title: "A poor answer, improved",
    description: "A scripted judge scores the first answer 0.3. The second one passes.",
    request: { task, agent: skimper.agent.name },
  },
  {
    title: "A stall, replaced",
    description: "The agent falls silent. After five seconds another takes over.",
    request: { task, agent: staller.agent.name, capability: REHEARSAL },
  },
  {
    title: "Overspending, cut off",
    description: "Asked to wrap up, the agent talks on. At 500 tokens it is terminated and replaced.",
    request: { task, agent: overspender.agent.name, capability: REHEARSAL },
  },
  {
    title: "Long work, paused",
    description: "After five turns you are asked whether to go on. Say yes, and it carries on where it was.",
    request: { task: "Add up the totals of all the orders", agent: auditor.agent.name },
  },
  {
    title: "Stuck, and over to you",
    description: "Two agents in turn keep drifting, so the task comes to your inbox. Retry it with a comment.",
    request: { task, agent: rambler.agent.name, capability: IMPASSE },
  },
  {
    title: "Work handed on",
    description: "A lead asks another agent for the facts. Both are supervised, and the chain is drawn.",
    request: { task: "Write a customer a letter about the shop's returns policy", agent: lead.agent.name },
  },
  {
    title: "An answer held for review",
    description: "A trainee promises too much. Edit its answer, or send it back, before it is delivered.",
    request: { task, agent: trainee.agent.name },
  },
];
