import { secretNames } from "@/server/connectors/secret-values";
import { listMcpTools } from "@/server/connectors/tools/mcp/list-tools";
import { isForbiddenProgram, PROGRAMS_OFF } from "@/server/connectors/tools/mcp/programs";
import { badInput, WatchbillError } from "@/server/contract/errors";
import type { McpConnector, McpListing, McpTool } from "@/server/contract/mcp";
import { inputSchemaFault } from "@/server/rules/arguments";
import { readSecrets } from "@/server/store/secrets";

function withSchemaFault(tool: McpTool): McpTool {
  const fault = inputSchemaFault(tool.inputSchema);
  return fault ? { ...tool, fault: `Its input schema ${fault}` } : tool;
}

export async function discoverTools(connector: McpConnector): Promise<McpListing> {
  if (isForbiddenProgram(connector)) throw badInput({ path: "connector.command", message: PROGRAMS_OFF });
  const listing = await listMcpTools(connector, await readSecrets(secretNames(connector)));
  if ("error" in listing) throw new WatchbillError("BAD_REQUEST", listing.error);
  return { ...listing, tools: listing.tools.map(withSchemaFault) };
}
