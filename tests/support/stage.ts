import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, beforeAll, expect, vi } from "vitest";
import type { RunEvent } from "@/server/contract/events";
import { createApiClient } from "./api";
import { type ModelHandler, type ModelReply, type ModelServer, startModel } from "./model";
import { startWatchbill, type Watchbill } from "./server";
import type { Env } from "./server-process";
import { startTools, type ToolHandler, type ToolServer } from "./tool";

/** Each look costs the server CPU that other test files could use. */
const POLL = { interval: 50 };
/** For `waitFor`, which unlike `expect.poll` works in a hook too. */
const WAIT = { ...POLL, timeout: 30_000 };

export const REFUND_SCHEMA = {
  type: "object",
  properties: { order: { type: "string" }, amount: { type: "number", exclusiveMinimum: 0 } },
  required: ["order", "amount"],
};

/** Gives each reply in turn, and then "Done." */
export function replies(...list: ModelReply[]): ModelHandler {
  return ({ turn }) => list[turn] ?? "Done.";
}

/** Streams the pieces round and round until the client hangs up. */
export async function* endless(pieces: string[], everyMs = 2) {
  for (let index = 0; ; index++) {
    yield pieces[index % pieces.length];
    await sleep(everyMs);
  }
}

/** A promise that the test settles when it chooses. */
export function latch() {
  let open = () => {};
  const opened = new Promise<void>((resolve) => {
    open = resolve;
  });
  return { open, opened };
}

/** One server with a scripted far side for a test file. Every resource gets a name of its own, so tests do not meet. */
export function useStage(env: Env = {}) {
  let count = 0;
  const unique = (stem: string) => `${stem}${++count}`;

  const stage = {
    server: undefined as unknown as Watchbill,
    model: undefined as unknown as ModelServer,
    tools: undefined as unknown as ToolServer,
    unique,

    apply: (...resources: object[]) => stage.server.api.post("/apply", { resources }),

    async tool(stem: string, spec: object = {}, handler?: ToolHandler, connector: object = {}) {
      const name = unique(stem);
      if (handler) stage.tools.script(name, handler);
      await stage.apply({
        kind: "Tool",
        name,
        connector: { type: "http", url: stage.tools.url(name), ...connector },
        ...spec,
      });
      return name;
    },

    async agent(handler: ModelHandler, spec: object = {}) {
      const name = unique("agent");
      stage.model.script(name, handler);
      await stage.apply({
        kind: "Agent",
        name,
        connector: { type: "openai", baseUrl: stage.model.baseUrl, model: name },
        ...spec,
      });
      return name;
    },

    async policy(rules: object[], spec: object = {}) {
      const name = unique("policy");
      await stage.apply({
        kind: "Policy",
        name,
        rules: rules.map((rule, i) => ({ name: `rule${i}`, ...rule })),
        ...spec,
      });
      return name;
    },

    async thresholds(spec: object) {
      const name = unique("limits");
      await stage.apply({ kind: "Thresholds", name, ...spec });
      return name;
    },

    /** Agents that share a new capability, in the order given. */
    async team(handlers: ModelHandler[], spec: object = {}) {
      const capability = unique("skill");
      const agents: string[] = [];
      for (const handler of handlers)
        agents.push(await stage.agent(handler, { capabilities: [{ name: capability }], ...spec }));
      return { capability, agents };
    },

    /** A write tool that policy approves. */
    async allowedTool(stem: string, spec: object = {}, handler?: ToolHandler, connector: object = {}) {
      const tool = await stage.tool(stem, spec, handler, connector);
      await stage.policy([{ tool, decision: "approve" }]);
      return tool;
    },

    /** A refund that runs by itself up to 1000, needs a person above that, and is blocked above 100,000. */
    async refundTool(handler?: ToolHandler) {
      const tool = await stage.tool("refund", { inputSchema: REFUND_SCHEMA }, handler);
      await stage.policy([
        { name: "small", tool, when: "args.amount <= 1000", decision: "approve" },
        { name: "large", tool, when: "args.amount > 1000", decision: "escalate", reason: "Above the limit" },
        { name: "odd", tool, when: "args.amount == 666", decision: "revise", reason: "Pick another amount" },
        { name: "huge", tool, when: "args.amount > 100000", decision: "block", reason: "Far too much" },
      ]);
      return tool;
    },

    async start(request: object): Promise<string> {
      return (await stage.server.api.post("/runs", { task: "Do the task", ...request })).id;
    },

    run: (id: string) => stage.server.api.get(`/runs/${id}`),

    async reaches(id: string, status: string) {
      await vi.waitFor(async () => expect((await stage.run(id)).status).toBe(status), WAIT);
      return stage.run(id);
    },

    /** Waits until exactly this many items are open for the run. */
    async openItems(id: string, length = 1) {
      const list = async () => (await stage.server.api.get(`/escalations?status=open&runId=${id}`)).items;
      await vi.waitFor(async () => expect(await list()).toHaveLength(length), WAIT);
      return list();
    },

    allItems: async (id: string) => (await stage.server.api.get(`/escalations?runId=${id}`)).items.reverse(),

    decide: (item: { id: string }, decision: object) =>
      stage.server.api.send("POST", `/escalations/${item.id}/decision`, decision),

    /** A user of their own, signed in by token. */
    async person(role: string) {
      const name = unique(role);
      const [email, password] = [`${name}@example.com`, "a long enough password"];
      const { url } = stage.server;
      const user = await stage.server.api.post("/users", { name, email, password, role });
      const headers = { "content-type": "application/json", origin: url };
      const signedIn = await fetch(`${url}/api/auth/sign-in/email`, {
        method: "POST",
        headers,
        body: JSON.stringify({ email, password }),
      });
      const cookie = signedIn.headers
        .getSetCookie()
        .map((line) => line.split(";")[0])
        .join("; ");
      const made = await fetch(`${url}/api/v1/tokens`, {
        method: "POST",
        headers: { ...headers, cookie },
        body: JSON.stringify({ name: "test", role }),
      });
      const api = createApiClient(url, (await made.json()).token);
      const decide = (item: { id: string }, decision: object) =>
        api.send("POST", `/escalations/${item.id}/decision`, decision);
      return { id: user.id, name, email, api, decide };
    },

    signal: (id: string, signal: object) => stage.server.api.send("POST", `/runs/${id}/signal`, signal),

    /** Also proves that the log has no gap. */
    async events(id: string): Promise<RunEvent[]> {
      const events: RunEvent[] = [];
      for (let more = true; more; ) {
        const page = await stage.server.api.get(`/runs/${id}/events?after=${events.at(-1)?.seq ?? 0}`);
        events.push(...page.items);
        more = page.nextCursor !== null;
      }
      expect(events.map(({ seq }) => seq)).toEqual(events.map((_, index) => index + 1));
      return events;
    },

    /** The `data` of the run's events of one type. */
    async logged<Type extends RunEvent["type"]>(id: string, type: Type) {
      const events = (await stage.events(id)).filter((event) => event.type === type);
      return events.map(({ data }) => data as Extract<RunEvent, { type: Type }>["data"]);
    },

    until: <Value>(read: () => Value) => expect.poll(read, POLL),

    /** What the agent was told of its calls, as of its latest request. */
    told: (agent: string) => stage.model.requests(agent).at(-1)?.toolResults ?? [],

    sent: (tool: string) => stage.tools.calls(tool).map(({ args }) => args),
  };

  beforeAll(async () => {
    [stage.server, stage.model, stage.tools] = await Promise.all([startWatchbill({ env }), startModel(), startTools()]);
  });
  afterAll(async () => {
    await Promise.all([stage.model.close(), stage.tools.close()]);
    await stage.server.stop();
  });
  return stage;
}

export function refund(tool: string, amount: unknown, order = "1042") {
  return { tool, args: { order, amount } };
}
