import { expect, onTestFinished, test } from "vitest";
import { type A2aOptions, type A2aScript, startA2aAgent } from "../support/a2a";
import { useStage } from "../support/stage";

const stage = useStage();

async function serve(options: A2aOptions = {}, script: A2aScript = () => [{ write: "Done." }]) {
  const far = await startA2aAgent(script, options);
  onTestFinished(far.close);
  return far;
}

const draft = (input: object) => stage.server.api.post("/agents/import", input);

async function run(resource: object, status = "succeeded") {
  const name = stage.unique("imported");
  await stage.apply({ ...resource, name });
  return stage.reaches(await stage.start({ agent: name }), status);
}

async function storeKey(value: string) {
  const secret = stage.unique("key");
  await stage.server.api.send("PUT", `/secrets/${secret}`, { value });
  return { secret };
}

test.each<[A2aOptions, string]>([
  [{ version: "1.0" }, ""],
  [{ version: "1.0" }, "/rpc"],
  [{ version: "1.0" }, "/.well-known/agent-card.json"],
  [{ version: "0.3", cardPath: "/.well-known/agent.json" }, "/"],
])("%o imports from the path '%s', and runs", async (options, path) => {
  const far = await serve(options);
  const { resource, warnings } = await draft({ url: far.url + path });
  expect(resource).toMatchObject({ name: "refund-desk", capabilities: [{ name: "refunds", domains: ["billing"] }] });
  expect([warnings, far.received]).toEqual([[], []]);
  expect((await run(resource)).output).toBe("Done.");
});

test.each<[string, A2aOptions]>([
  ["claims A2A 1.0, but the agent speaks 0.3", { version: "0.3", card: () => ({ protocolVersion: "1.0" }) }],
  [
    "names no protocol version, but the agent speaks 1.0",
    { version: "1.0", card: (url) => ({ supportedInterfaces: undefined, url: `${url}/rpc` }) },
  ],
])("a card that %s is found out", async (words, options) => {
  const { resource, warnings } = await draft({ url: (await serve(options)).url });
  expect(warnings).toEqual([expect.stringContaining(words)]);
  await run(resource);
});

test("an address that is local to the agent is replaced, and never called", async () => {
  const inner = await serve();
  const far = await serve({ version: "0.3", card: () => ({ url: `${inner.url}/rpc` }) });
  const apiKey = await storeKey("a-key-for-far-only");
  const { resource, warnings } = await draft({ url: far.url, apiKey });
  expect(warnings).toEqual([expect.stringContaining("inside the agent's container")]);
  await run(resource);
  expect([far.received.length, inner.requests]).toEqual([1, []]);

  await run({
    ...resource,
    connector: { ...resource.connector, endpoint: `${inner.url}/rpc`, protocolVersion: "1.0" },
  });
  expect(inner.requests.at(-1)?.authorization).toBe("Bearer a-key-for-far-only");
});

test("a key is sent, a wrong one is named, and an echo of it is masked", async () => {
  const token = "the-right-token-123";
  const far = await serve({ token }, () => [{ write: "It is the-right" }, { write: "-token-123.", append: true }]);
  const { resource, warnings } = await draft({ url: far.url });
  expect(warnings).toEqual([expect.stringContaining("refused the credentials")]);
  expect((await run(resource, "failed")).failure.message).toContain("refused the credentials");

  const connector = { ...resource.connector, apiKey: await storeKey(token) };
  expect(await stage.server.api.post("/agents/test-connection", { connector })).toMatchObject({ ok: true });
  expect(far.received).toEqual([]);
  const { id, output } = await run({ ...resource, connector });
  expect(output).toBe("It is [redacted].");
  expect(JSON.stringify(await stage.events(id))).not.toContain("the-right");
});

test("a pasted card makes no request", async () => {
  const far = await serve();
  const { resource } = await draft({ card: { name: "Desk", url: `${far.url}/rpc`, skills: [{ id: "a" }] } });
  expect(far.requests).toEqual([]);
  await run(resource);
});

test("what cannot be imported says where and why", async () => {
  const far = await serve();
  const closed = await startA2aAgent(() => []);
  await closed.close();
  for (const [input, words] of [
    [{}, "url: is required"],
    [{ url: far.url, card: {} }, "url: cannot be given with card"],
    [{ card: { hello: 1 } }, "card: is not an agent card"],
    [{ url: `${far.url}/another-agent` }, "url: has no agent card"],
    [{ url: closed.url }, "refused the connection"],
  ] as const) {
    const { status, body } = await stage.server.api.send("POST", "/agents/import", input);
    expect([status, JSON.stringify(body)]).toEqual([400, expect.stringContaining(words)]);
  }
});

test("an A2A agent cannot advise, or hand work on", async () => {
  const agent = { kind: "Agent", name: "far", connector: { type: "a2a", url: (await serve()).url } };
  await expect(stage.apply(agent, { kind: "Thresholds", name: "t", judge: "far" })).rejects.toThrow("must be a model");
  await expect(stage.apply({ ...agent, delegatesTo: ["x"] })).rejects.toThrow("does not go with an A2A agent");
  const judge = await stage.agent(() => "");
  await stage.thresholds({ judge });
  await expect(stage.apply({ ...agent, name: judge })).rejects.toThrow("consults this agent");
});
