import { testConnection } from "@/server/connectors/agents/test-connection";
import { secretNames } from "@/server/connectors/secret-values";
import type { AgentConnector, ConnectionReport } from "@/server/contract/connections";
import { readSecrets } from "@/server/store/secrets";

export async function testAgentConnection(connector: AgentConnector): Promise<ConnectionReport> {
  return testConnection(connector, await readSecrets(secretNames(connector)));
}
