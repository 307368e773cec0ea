import type { Agent } from "@/server/contract/agent";
import type { Oversight } from "@/server/contract/gate";

type Connected = Pick<Agent, "connector">;

/** An external agent finds its own work: Watchbill has no way to reach it. */
export function takesTasks({ connector }: Connected): boolean {
  return connector.type !== "external";
}

export function runsOwnTools({ connector }: Connected): boolean {
  return connector.type === "external" || connector.type === "a2a";
}

/** An A2A agent counts as gated only on evidence: it holds a token, and has asked the gate. */
export function oversightOf(agent: Connected, usesGate: boolean): Oversight["oversight"] {
  if (!takesTasks(agent)) return "gated";
  return runsOwnTools(agent) && !usesGate ? "monitored" : "monitored_and_gated";
}
