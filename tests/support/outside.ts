import { createApiClient } from "./api";
import { REFUND_SCHEMA, type useStage } from "./stage";

/** An external agent with a refund tool that needs a person above 1000, speaking the gate's routes directly. */
export async function outsideAgent(stage: ReturnType<typeof useStage>, policy: object = {}, spec: object = {}) {
  const [agent, tool, lookup] = [stage.unique("outsider"), stage.unique("refund"), stage.unique("lookup")];
  const connector = { type: "external" };
  await stage.apply(
    { kind: "Tool", name: tool, connector, inputSchema: REFUND_SCHEMA },
    { kind: "Tool", name: lookup, connector, effect: "read" },
    { kind: "Agent", name: agent, connector, tools: [tool, lookup], ...spec },
  );
  const rules = [
    { tool, when: "args.amount <= 1000", decision: "approve" },
    { tool, when: "args.amount > 1000", decision: "escalate", reason: "Above the limit" },
    { tool, when: "args.amount == 666", decision: "revise", reason: "Pick another amount" },
    { tool, when: "args.amount > 100000", decision: "block", reason: "Far too much" },
  ];
  await stage.policy(rules, JSON.parse(JSON.stringify(policy).replaceAll("$tool", tool)));
  const { token, id: tokenId } = await stage.server.api.post("/tokens", { name: agent, agent });
  const api = createApiClient(stage.server.url, token);
  const request = (amount: unknown, more: object = {}) => ({
    session: "s1",
    callId: stage.unique("call"),
    tool,
    args: { order: "1042", amount },
    ...more,
  });
  return {
    agent,
    tool,
    lookup,
    token,
    tokenId,
    api,
    request,
    ask: (amount: unknown, more: object = {}) => api.post("/gate", request(amount, more)),
    wait: ({ id }: { id: string }, seconds = 30) => api.get(`/gate/${id}?waitSeconds=${seconds}`),
    claim: ({ id }: { id: string }, body: object = {}) => api.send("POST", `/gate/${id}/claim`, body),
    report: ({ id }: { id: string }, body: object) => api.send("POST", `/gate/${id}/result`, body),
    close: (body: object = {}) => api.post("/gate/close", { session: "s1", ...body }),
  };
}
