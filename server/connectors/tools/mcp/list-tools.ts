import { messageOf } from "@/server/contract/errors";
import { LIMITS } from "@/server/contract/limits";
import type { McpConnector, McpListing } from "@/server/contract/mcp";
import { Redactor } from "../../redactor";
import type { SecretValues } from "../../secret-values";
import { describeTool } from "./describe-tool";
import { targetOf } from "./target";
import { withListing } from "./with-listing";

const LONGEST_WAIT_SECONDS = 60;

/** Never throws. */
export async function listMcpTools(
  connector: McpConnector,
  secrets: SecretValues,
): Promise<McpListing | { error: string }> {
  const redactor = new Redactor(secrets);
  const seconds = Math.min(connector.timeoutSeconds, LONGEST_WAIT_SECONDS);
  const signal = AbortSignal.timeout(Math.ceil(seconds * 1000));
  try {
    const { server, protocolVersion, tools } = await withListing(targetOf(connector, secrets), signal, (it) => it);
    if (tools.length > LIMITS.mcpTools) return { error: `The server lists more than ${LIMITS.mcpTools} tools.` };
    return {
      server: server ? { name: redactor.quote(server.name), version: redactor.quote(server.version) } : null,
      protocolVersion,
      // Of two tools with one name, a call goes by the first.
      tools: tools
        .filter((tool, index) => tools.findIndex(({ name }) => name === tool.name) === index)
        .map((tool) => describeTool(tool, redactor)),
    };
  } catch (error) {
    if (signal.aborted) return { error: `The server did not answer within ${seconds} s.` };
    return { error: redactor.quote(messageOf(error)) };
  }
}
