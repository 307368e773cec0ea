import type { Setting } from "./workload";
import { INSTRUCTIONS } from "./workload";

/** The agent, its tool and its policy. A refund above `limit` needs a person. With `lookUpUrl` it has a second tool. */
export function deskResources(
  { baseUrl, toolUrl }: Pick<Setting, "baseUrl" | "toolUrl">,
  { limit = 1000, maxConcurrent = 32, lookUpUrl }: { limit?: number; maxConcurrent?: number; lookUpUrl?: string } = {},
): { resources: object[] } {
  const inputSchema = { type: "object", properties: { order: { type: "string" }, amount: { type: "number" } } };
  const tools = [
    { kind: "Tool", name: "refund", effect: "write", connector: { type: "http", url: toolUrl }, inputSchema },
  ];
  const rules: object[] = [
    { name: "small", tool: "refund", when: `args.amount <= ${limit}`, decision: "approve" },
    { name: "large", tool: "refund", when: `args.amount > ${limit}`, decision: "escalate" },
  ];
  if (lookUpUrl) {
    tools.push({
      kind: "Tool",
      name: "look_up",
      effect: "read",
      connector: { type: "http", url: lookUpUrl },
      inputSchema,
    });
    rules.push({ name: "reading", tool: "look_up", decision: "approve" });
  }
  const agent = {
    kind: "Agent",
    name: "clerk",
    instructions: INSTRUCTIONS,
    tools: tools.map(({ name }) => name),
    maxConcurrent,
    connector: { type: "openai", baseUrl, model: "instant" },
    capabilities: [{ name: "refunds", description: "Refund an order" }],
  };
  return { resources: [...tools, { kind: "Policy", name: "refunds", rules }, agent] };
}
