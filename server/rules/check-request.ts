import type { Problem } from "@/server/contract/errors";
import type { RunRequest } from "@/server/contract/run-request";
import { DEFAULT_THRESHOLDS } from "@/server/contract/thresholds";
import { suggestion } from "./input-faults";
import type { Registry } from "./registry";

export function unknownName(path: string, what: string, name: string | undefined, known: Iterable<string>): Problem[] {
  const names = [...known];
  if (name === undefined || names.includes(name)) return [];
  return [{ path, message: `there is no ${what} "${name}"${suggestion(name, names)}` }];
}

export function unknownThresholds(name: string, { thresholds }: Registry): Problem[] {
  return unknownName("thresholds", "Thresholds", name, [DEFAULT_THRESHOLDS.name, ...thresholds.keys()]);
}

/** What is wrong with a well-formed request, given what is registered. */
export function requestProblems(request: RunRequest, registry: Registry): Problem[] {
  return [
    ...unknownName("agent", "agent", request.agent, registry.agents.keys()),
    ...unknownThresholds(request.thresholds, registry),
  ];
}
