import type { Run } from "@/server/contract/runs";
import { jsonClient } from "../support/json-client";
import { connectViewer } from "../support/viewer";
import { INSTRUCTIONS, type RunOnce, type Setting, TASK } from "./workload";

/** A client of the real server: it starts a run by REST, and follows its events on a socket to the end. */
export async function prepare({ baseUrl, toolUrl, serverUrl, token }: Setting): Promise<RunOnce> {
  const send = jsonClient(serverUrl, token);
  const properties = { order: { type: "string" }, amount: { type: "number" } };
  const rules = [
    { name: "small", tool: "refund", when: "args.amount <= 1000", decision: "approve" },
    { name: "large", tool: "refund", when: "args.amount > 1000", decision: "escalate" },
  ];
  await send("POST", "/apply", {
    resources: [
      {
        kind: "Tool",
        name: "refund",
        connector: { type: "http", url: toolUrl },
        inputSchema: { type: "object", properties },
      },
      { kind: "Policy", name: "refunds", rules },
      {
        ...{ kind: "Agent", name: "clerk", instructions: INSTRUCTIONS, tools: ["refund"], maxConcurrent: 32 },
        connector: { type: "openai", baseUrl, model: "instant" },
        capabilities: [{ name: "refunds", description: "Refund an order" }],
      },
    ],
  });
  const viewer = connectViewer(serverUrl, token);
  return async () => {
    const { id } = await send<Run>("POST", "/runs", { task: TASK, capability: "refunds" });
    const end = await viewer.until(id, "run.succeeded", "run.failed", "run.parked");
    return end.type === "run.succeeded" ? end.data.output : JSON.stringify(end);
  };
}
