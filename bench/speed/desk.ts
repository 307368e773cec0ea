import type { Setting } from "./workload";
import { INSTRUCTIONS } from "./workload";

/** The agent, its tool and its policy. A refund above `limit` needs a person. */
export function deskResources(
  { baseUrl, toolUrl }: Pick<Setting, "baseUrl" | "toolUrl">,
  { limit = 1000, maxConcurrent = 32 }: { limit?: number; maxConcurrent?: number } = {},
): { resources: object[] } {
  const inputSchema = { type: "object", properties: { order: { type: "string" }, amount: { type: "number" } } };
  const rules = [
    { name: "small", tool: "refund", when: `args.amount <= ${limit}`, decision: "approve" },
    { name: "large", tool: "refund", when: `args.amount > ${limit}`, decision: "escalate" },
  ];
  const agent = {
    ...{ kind: "Agent", name: "clerk", instructions: INSTRUCTIONS, tools: ["refund"], maxConcurrent },
    connector: { type: "openai", baseUrl, model: "instant" },
    capabilities: [{ name: "refunds", description: "Refund an order" }],
  };
  const tool = { kind: "Tool", name: "refund", connector: { type: "http", url: toolUrl }, inputSchema };
  return { resources: [tool, { kind: "Policy", name: "refunds", rules }, agent] };
}
