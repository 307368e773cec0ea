import { isInFlight } from "@/server/rules/call";
import { rungsFor } from "@/server/rules/ladder";
import type { Breach } from "@/server/rules/monitors";
import { correctionNote, wrapUpNote } from "@/server/rules/notes";
import { updateDelegation } from "@/server/store/delegations";
import { escalateStuck } from "../inbox";
import { chooseReplacement } from "../run/choose";
import { type Blame, failWork, redirectWork } from "../run/finish";
import { park } from "../run/waiting";
import { instruct, type Work } from "../work/work";
import { recordIntervention } from "./interventions";

async function correct(work: Work, breach: Breach): Promise<void> {
  const { change, delegation, step } = work;
  await recordIntervention(work, breach, "correct");
  await updateDelegation(change.tx, delegation, {
    corrections: delegation.corrections + 1,
    loopsFrom: breach.reason === "loop" ? delegation.turnCount : delegation.loopsFrom,
  });
  await instruct(change, delegation, "correction", correctionNote(breach, step.task));
}

async function askToWrapUp(work: Work, breach: Breach): Promise<void> {
  await recordIntervention(work, breach, "wrap_up");
  await updateDelegation(work.change.tx, work.delegation, { wrappingUp: true });
  await instruct(work.change, work.delegation, "wrap_up", wrapUpNote(breach));
}

/** Answers a breach with the lowest rung of the ladder that is left. */
export async function intervene(
  work: Work,
  breach: Breach,
  blame: Blame = { blameless: breach.scope === "run" },
): Promise<void> {
  const { change, delegation, step, thresholds } = work;
  const { pinned } = step;
  const [rung, fallback] = rungsFor(
    breach,
    { corrections: delegation.corrections, redirects: step.redirects, pinned },
    thresholds,
  );
  if (rung === "correct") return correct(work, breach);
  if (rung === "wrap_up") return askToWrapUp(work, breach);

  const failure = { reason: breach.reason, message: breach.message };
  const replacement =
    rung === "redirect" && !work.calls.some(isInFlight) ? await chooseReplacement(change, step) : null;
  const action = replacement ? "redirect" : (fallback ?? rung);
  await recordIntervention(work, breach, action);
  change.emit("delegation.terminated", { failure }, delegation.id);
  if (replacement) return redirectWork(work, failure, replacement, blame);
  if (action === "terminate") return failWork(work, failure, blame);

  await updateDelegation(change.tx, delegation, { heldFor: "stuck", failure, blameless: blame.blameless ?? false });
  await escalateStuck(work, `${breach.message} ${whyNoRedirect(work)}`);
  await park(change, delegation);
}

function whyNoRedirect({ step, thresholds, calls }: Work): string {
  if (calls.some(isInFlight)) return "The outcome of one of its calls is not known.";
  if (step.pinned) return "The task is pinned to this agent.";
  return step.redirects >= thresholds.maxRedirects ? "Its redirects are used up." : "No other agent can take the task.";
}
