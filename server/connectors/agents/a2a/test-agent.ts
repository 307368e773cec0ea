import type { A2aConnector } from "@/server/contract/a2a";
import type { ConnectionReport } from "@/server/contract/connections";
import { cardWarnings } from "@/server/rules/a2a/draft-agent";
import { Redactor } from "../../redactor";
import type { SecretValues } from "../../secret-values";
import { AgentError } from "../types";
import { type Discovery, discover } from "./discover";

type Check = ConnectionReport["checks"][number];

function checksOf({ card, warnings, route, fault }: Discovery, connector: A2aConnector, redactor: Redactor): Check[] {
  const about = card ? [...warnings, ...cardWarnings(card, connector)] : warnings;
  return [
    card
      ? { name: "Card", status: "passed", message: `It has a card. Skills listed: ${card.skills.length}.` }
      : {
          name: "Card",
          status: "warning",
          message: "No card was found, so the address is called as it is, and polled.",
        },
    ...about.map((message, index): Check => ({ name: `Note ${index + 1}`, status: "warning", message })),
    fault
      ? { name: "Agent", status: "failed", message: fault.message }
      : {
          name: "Agent",
          status: "passed",
          message: `Tasks go to ${redactor.text(route.url)}, in A2A ${route.version}.`,
        },
  ];
}

/** Sends no task, since the agent might act on it. */
export async function testA2aAgent(
  connector: A2aConnector,
  secrets: SecretValues,
  seconds: number,
): Promise<ConnectionReport> {
  const signal = AbortSignal.timeout(seconds * 1000);
  try {
    const found = await discover(connector, secrets, signal);
    return { ok: !found.fault, checks: checksOf(found, connector, new Redactor(secrets)), models: [] };
  } catch (error) {
    if (!signal.aborted && !(error instanceof AgentError)) throw error;
    const message = error instanceof AgentError ? error.message : `No answer came within ${seconds} s.`;
    return { ok: false, checks: [{ name: "Card", status: "failed", message }], models: [] };
  }
}
