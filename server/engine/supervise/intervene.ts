import { isInFlight } from "@/server/rules/call";
import { rungsFor } from "@/server/rules/ladder";
import type { Breach } from "@/server/rules/monitors";
import { correctionNote, wrapUpNote } from "@/server/rules/notes";
import { openCalls } from "@/server/store/calls";
import { updateDelegation } from "@/server/store/delegations";
import { instruct, type Progress, type Work } from "../context/work";
import { escalateStuck } from "../inbox/items";
import { chooseReplacement } from "../run/choose";
import { type Blame, failWork, redirectWork } from "../run/finish";
import { recordIntervention } from "../run/interventions";

async function correct(work: Work, breach: Breach): Promise<void> {
  const { change, delegation, step } = work;
  await recordIntervention(work, breach, "correct");
  updateDelegation(change.tx, delegation, {
    corrections: delegation.corrections + 1,
    loopsFrom: breach.reason === "loop" ? delegation.turnCount : delegation.loopsFrom,
  });
  instruct(change, delegation, "correction", correctionNote(breach, step.task));
}

async function askToWrapUp(work: Work, breach: Breach): Promise<void> {
  await recordIntervention(work, breach, "wrap_up");
  updateDelegation(work.change.tx, work.delegation, { wrappingUp: true });
  instruct(work.change, work.delegation, "wrap_up", wrapUpNote(breach));
}

/** Answers a breach with the lowest rung of the ladder that is left. */
export async function intervene(
  work: Work,
  breach: Breach,
  blame: Blame = { blameless: breach.scope === "run" },
): Promise<Progress> {
  const { change, delegation, step, thresholds } = work;
  const { pinned } = step;
  const [rung, fallback] = rungsFor(
    breach,
    { corrections: delegation.corrections, redirects: step.redirects, pinned },
    thresholds,
  );
  if (rung === "correct" || rung === "wrap_up") {
    await (rung === "correct" ? correct : askToWrapUp)(work, breach);
    return "go";
  }

  const failure = { reason: breach.reason, message: breach.message };
  const hasCallInFlight = (await openCalls(change.tx, delegation.id)).some(isInFlight);
  const replacement = rung === "redirect" && !hasCallInFlight ? await chooseReplacement(change, step) : null;
  const action = replacement ? "redirect" : (fallback ?? rung);
  await recordIntervention(work, breach, action);
  change.emit("delegation.terminated", { failure }, delegation.id);
  if (replacement || action === "terminate") {
    await (replacement ? redirectWork(work, failure, replacement, blame) : failWork(work, failure, blame));
    return "ended";
  }
  const why = hasCallInFlight ? "The outcome of one of its calls is not known." : whyNoRedirect(work);
  await escalateStuck(work, failure, `${breach.message} ${why}`, blame.blameless ?? false);
  return "wait";
}

function whyNoRedirect({ step, thresholds }: Work): string {
  if (step.pinned) return "The task is pinned to this agent.";
  return step.redirects >= thresholds.maxRedirects ? "Its redirects are used up." : "No other agent can take the task.";
}
