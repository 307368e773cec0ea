import type { Problem } from "@/server/contract/errors";
import type { RunRequest } from "@/server/contract/run-request";
import { suggestion } from "./input-faults";
import type { Registry } from "./registry";

/** What is wrong with a well-formed request, given what is registered. */
export function requestProblems({ agent }: RunRequest, { agents }: Registry): Problem[] {
  if (!agent || agents.has(agent)) return [];
  return [{ path: "agent", message: `there is no agent "${agent}"${suggestion(agent, [...agents.keys()])}` }];
}
