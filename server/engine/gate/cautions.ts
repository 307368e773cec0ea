import type { JsonObject } from "@/server/contract/values";
import { outdatedBy } from "@/server/rules/saga-calls";
import { escalatedCalls } from "@/server/store/calls";
import { distrustOf } from "../supervise/trust";
import { isQuarantined, type Work } from "../work/work";

/** Why a call with effects needs a person whatever the rules say, or null when nothing does. */
export async function cautionAbout(work: Work, args: JsonObject): Promise<string | null> {
  const { change, step } = work;
  if (step.call) return outdatedBy(await escalatedCalls(change.tx, step.runId), args);
  const suspect = step.chain.find((name) => isQuarantined(change, name));
  return suspect ? `This work was handed on by ${suspect}, which is quarantined` : distrustOf(work);
}
