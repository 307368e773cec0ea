import type { Escalation } from "@/server/contract/escalations";
import { NO_AGENT } from "@/server/contract/steps";
import { shortId } from "../ui/format";

/** What an item is called in a list or a heading. */
export function subjectOf({ call, dispatch, agent, runId }: Escalation): string {
  if (dispatch) return `Dispatch to ${agent}`;
  return call?.tool ?? (agent && agent !== NO_AGENT ? agent : `Run ${shortId(runId)}`);
}
