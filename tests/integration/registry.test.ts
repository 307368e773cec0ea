import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { startWatchbill, type Watchbill } from "../support/server";

let server: Watchbill;
beforeAll(async () => {
  server = await startWatchbill();
});
afterAll(() => server.stop());

const tool = (name: string, more = {}) => ({
  kind: "Tool",
  name,
  connector: { type: "http", url: "http://127.0.0.1/unused" },
  ...more,
});
const agent = (name: string, more = {}) => ({
  kind: "Agent",
  name,
  connector: { type: "openai", baseUrl: "http://127.0.0.1/unused", model: "m" },
  ...more,
});
const policy = (name: string, ...rules: object[]) => ({ kind: "Policy", name, rules });
const rule = { name: "r", tool: "*", decision: "block" };

const apply = (...resources: unknown[]) => server.api.send("POST", "/apply", { resources });
const stored = () => server.sql("SELECT revision FROM resource_version ORDER BY 1");

describe("apply", () => {
  test("makes a version only for a change, and takes back what a GET returned", async () => {
    expect((await apply(tool("t"))).body.changes).toEqual([{ kind: "Tool", name: "t", version: 1, action: "created" }]);
    const unchanged = [{ kind: "Tool", name: "t", version: 1, action: "unchanged" }];
    expect((await apply(await server.api.get("/tools/t"))).body.changes).toEqual(unchanged);
    expect(
      (await server.api.post("/apply", { source: JSON.stringify(await server.api.get("/tools")) })).changes,
    ).toEqual(unchanged);
    expect((await apply(tool("t", { effect: "read" }))).body.changes).toMatchObject([
      { version: 2, action: "updated" },
    ]);
  });

  test.each([
    ["tools.0", 'no Tool named "refnud" (did you mean "refund"?)', agent("a", { tools: ["refnud"] })],
    ["instrucions", 'did you mean "instructions"?', agent("a", { instrucions: "x" })],
    ["capabilities.1.name", "already in this list", agent("a", { capabilities: [{ name: "c" }, { name: "c" }] })],
    ["connector", "is required", { kind: "Agent", name: "a" }],
    ["connector.url", "http or https", tool("a", { connector: { type: "http", url: "not an address" } })],
    ["kind", 'did you mean "Agent"?', { kind: "agent", name: "a" }],
    ["name", "Tool refund is given twice", tool("refund")],
    ["inputSchema", "type", tool("a", { inputSchema: { type: "objekt" } })],
    ["description", "NUL", tool("a", { description: "a\0b" })],
    ["rules.1.name", "already in this list", policy("p", rule, rule)],
    ["rules.0.when", "", policy("p", { ...rule, when: "args.amount >" })],
    ["rules.0.decision", 'did you mean "approve"?', policy("p", { ...rule, decision: "aprove" })],
  ])("names a fault at %s and stores nothing", async (path, message, faulty) => {
    const before = await stored();
    const { status, body } = await apply(tool("refund"), faulty);
    expect(status).toBe(400);
    expect(body.problems).toEqual([{ path: `resources.1.${path}`, message: expect.stringContaining(message) }]);
    expect(await stored()).toEqual(before);
  });

  test("gives the line in a file, and a dry run gives the same problems", async () => {
    const source =
      "kind: Policy\nname: fine\n---\nkind: Policy\nname: p\nrules:\n  - name: r\n    tool: x\n    when: '1 +'\n    decision: block\n";
    const { body } = await server.api.send("POST", "/apply", { source });
    expect(body.message).toMatch(/^line 9, rules\.0\.when: /);
    expect(await server.api.post("/check", { source })).toMatchObject({ problems: body.problems, changes: [] });
  });

  test("a dry run fills in defaults and stores nothing", async () => {
    expect(await server.api.post("/check", { resources: [tool("dry")] })).toMatchObject({
      problems: [],
      resources: [{ effect: "write" }],
      changes: [{ action: "created" }],
    });
    expect((await server.api.send("GET", "/tools/dry")).status).toBe(404);
  });

  test("lets one of several edits from the same version win", async () => {
    const edit = (description: string, version: number | null) =>
      server.api.send("POST", "/apply", {
        resources: [tool("raced", { description })],
        expect: [{ kind: "Tool", name: "raced", version }],
      });
    for (const version of [null, 1]) {
      const replies = await Promise.all(["a", "b", "c", "d"].map((text) => edit(text + version, version)));
      expect(replies.map(({ status }) => status).sort()).toEqual([200, 409, 409, 409]);
    }
    expect((await server.api.get("/tools/raced")).version).toBe(2);
  });
});

test("a tool in use is not deleted, and history outlives a deletion", async () => {
  await apply(agent("user", { tools: ["used"] }), tool("used"));
  expect(await server.api.send("DELETE", "/resources/Tool/used")).toMatchObject({
    status: 409,
    body: { message: expect.stringContaining("Agent user") },
  });
  await server.api.delete("/resources/Agent/user");
  await server.api.delete("/resources/Tool/used");
  expect((await server.api.send("GET", "/tools/used")).status).toBe(404);
  expect((await apply(tool("used"))).body.changes).toMatchObject([{ version: 3, action: "created" }]);
  const first = await server.api.get("/resources/Tool/used/history?limit=2");
  expect(first.items).toMatchObject([
    { version: 3, updatedBy: { name: "Admin token" } },
    { version: 2, resource: null },
  ]);
  expect(await server.api.get(`/resources/Tool/used/history?cursor=${first.nextCursor}`)).toMatchObject({
    items: [{ version: 1 }],
    nextCursor: null,
  });
});

test("lists page by name", async () => {
  await apply(policy("p3"), policy("p1"), policy("p2"));
  const first = await server.api.get("/policies?limit=2");
  expect(first.items).toMatchObject([{ name: "p1" }, { name: "p2" }]);
  expect(await server.api.get(`/policies?limit=2&cursor=${first.nextCursor}`)).toMatchObject({
    items: [{ name: "p3" }],
    nextCursor: null,
  });
});

describe("the sample team", () => {
  test("loads once and is removed, leaving the rest", async () => {
    const tools = await server.api.get("/tools");
    await server.api.post("/samples");
    const loaded = await stored();
    await server.api.post("/samples");
    expect(await stored()).toEqual(loaded);
    expect((await server.api.get("/samples")).loaded).toBe(true);
    expect((await server.api.delete("/samples")).kept).toEqual([]);
    expect((await server.api.get("/samples")).loaded).toBe(false);
    expect(await server.api.get("/tools")).toEqual(tools);
  });

  test("never overwrites or removes what a user edited or uses", async () => {
    await server.api.post("/samples");
    const clerk = await server.api.get("/agents/sample-refund-clerk");
    await apply({ ...clerk, description: "Mine now", tools: ["shop_refund"], capabilities: [] });
    await server.api.post("/samples");
    expect((await server.api.delete("/samples")).kept).toEqual([
      { kind: "Tool", name: "shop_refund" },
      { kind: "Agent", name: "sample-refund-clerk" },
    ]);
    expect((await server.api.send("POST", "/samples")).body).toMatchObject({
      code: "CONFLICT",
      message: expect.stringContaining("Agent sample-refund-clerk"),
    });
    expect((await server.api.get("/agents/sample-refund-clerk")).description).toBe("Mine now");
  });
});
