import type { AgentConnector } from "@/server/contract/connections";
import { messageOf } from "@/server/contract/errors";
import { type SecretValues, withSecrets } from "../secret-values";
import { AgentError } from "./types";

/** `withSecrets`, with a missing secret reported as a fault in the agent's set-up. */
export function agentWithSecrets<Connector extends AgentConnector>(
  connector: Connector,
  secrets: SecretValues,
): Connector {
  try {
    return withSecrets(connector, secrets);
  } catch (error) {
    throw new AgentError("setup", messageOf(error));
  }
}
