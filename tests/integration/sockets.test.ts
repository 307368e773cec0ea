import { randomUUID } from "node:crypto";
import { io, type ManagerOptions, type Socket, type SocketOptions } from "socket.io-client";
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from "vitest";
import type { RunEvent } from "@/server/contract/events";
import type { ClientMessages, ServerMessages } from "@/server/contract/live";
import { addUser, request } from "../support/accounts";
import { type ModelServer, startModel } from "../support/model";
import { startWatchbill, type Watchbill } from "../support/server";

type Client = Socket<ServerMessages, ClientMessages>;

let server: Watchbill;
let model: ModelServer;
beforeAll(async () => {
  [server, model] = await Promise.all([startWatchbill(), startModel()]);
  await server.api.post("/samples");
  await server.api.post("/apply", {
    resources: [
      { kind: "Agent", name: "talker", connector: { type: "openai", baseUrl: model.baseUrl, model: "talker" } },
    ],
  });
});
afterAll(() => Promise.all([server.stop(), model.close()]));

function connect(
  options: Partial<ManagerOptions & SocketOptions> = { auth: { token: server.token } },
  url = server.url,
): Client {
  const socket = io(url, {
    transports: ["websocket"],
    forceNew: true,
    reconnectionDelay: 100,
    reconnectionDelayMax: 300,
    ...options,
  });
  onTestFinished(() => void socket.close());
  return socket;
}

const outcomeOf = (socket: Client) =>
  new Promise((resolve) => socket.once("connect", () => resolve("in")).once("connect_error", () => resolve("refused")));

/** Resumes as the console does. It drops no duplicates, so that any would show. */
function follow(socket: Client, runId: string) {
  const seen: RunEvent[] = [];
  socket.on("connect", () => socket.emit("watch", { runId, after: seen.at(-1)?.seq ?? 0 }, () => {}));
  socket.on("events", ({ events }, received) => {
    seen.push(...events);
    received();
  });
  return seen;
}

const statusOf = async (id: string) => (await server.api.get(`/runs/${id}`)).status;
const logOf = async (id: string) => (await server.api.get(`/runs/${id}/events`)).items;

async function parkedRun() {
  const { id } = await server.api.post("/runs", { task: "Refund order 1042", agent: "sample-refund-clerk" });
  await expect.poll(() => statusOf(id)).toBe("waiting");
  const [item] = (await server.api.get(`/escalations?runId=${id}`)).items;
  return { id, approve: () => server.api.post(`/escalations/${item.id}/decision`, { decision: "approve" }) };
}

test("a socket needs a session or a token, from our own site", async () => {
  const { cookie, token } = await addUser(server, "viewer");
  const attempts = [
    { auth: { token } },
    { extraHeaders: { cookie, origin: server.url } },
    {},
    { auth: { token: "wrong" } },
    { extraHeaders: { cookie, origin: "https://elsewhere.example" } },
  ];
  expect(await Promise.all(attempts.map((options) => outcomeOf(connect(options))))).toEqual([
    "in",
    "in",
    "refused",
    "refused",
    "refused",
  ]);
});

test("every event arrives once and in order, across a restart and on another replica", async () => {
  const replica = await startWatchbill({ databaseUrl: server.databaseUrl });
  onTestFinished(async () => void (await replica.stop()));
  const run = await parkedRun();
  const views = [follow(connect(), run.id), follow(connect(undefined, replica.url), run.id)];
  for (const seen of views) await expect.poll(() => seen.length).toBeGreaterThan(0);
  await server.restart();
  await run.approve();
  for (const seen of views) await expect.poll(() => seen.at(-1)?.type).toBe("run.succeeded");
  const log = await logOf(run.id);
  expect(views).toEqual([log, log]);
});

test("a viewer that does not acknowledge gets one batch, and the rest when it does", async () => {
  const run = await parkedRun();
  const socket = connect();
  const batches: { events: RunEvent[]; received: () => void }[] = [];
  socket.on("events", ({ events }, received) => batches.push({ events, received }));
  await socket.emitWithAck("watch", { runId: run.id, after: 0 });
  await expect.poll(() => batches.length).toBe(1);
  await run.approve();
  await expect.poll(() => statusOf(run.id)).toBe("succeeded");
  // A round trip, behind anything that the server may have sent.
  await socket.emitWithAck("watch", { runId: randomUUID(), after: 0 });
  expect(batches).toHaveLength(1);
  batches[0]?.received();
  await expect.poll(() => batches.flatMap(({ events }) => events)).toEqual(await logOf(run.id));
});

test("a long log of large events comes in batches of bounded size", async () => {
  const run = await parkedRun();
  await server.sql(
    `INSERT INTO event ("runId", seq, type, at, data)
     SELECT $1, last + n, 'test.padded', now(), json_build_object('text', repeat('x', 10000))
     FROM generate_series(1, 450) n, (SELECT max(seq) AS last FROM event WHERE "runId" = $1) log`,
    [run.id],
  );
  const socket = connect();
  const seen = follow(socket, run.id);
  const sizes: number[] = [];
  socket.on("events", (batch) => sizes.push(JSON.stringify(batch).length));
  const log = await logOf(run.id);
  await expect.poll(() => seen.map(({ seq }) => seq)).toEqual(log.map(({ seq }: RunEvent) => seq));
  expect(Math.max(...sizes)).toBeLessThan(1_100_000);
});

test("text is previewed whole to its watchers alone, and closing the socket cancels nothing", async () => {
  const words = Array.from({ length: 50 }, (_, n) => `word${n} `);
  const steps = { watching: false, closed: false };
  const until = (step: keyof typeof steps) => vi.waitUntil(() => steps[step], { timeout: 30_000 });
  async function* speak() {
    await until("watching");
    yield* words;
    await until("closed");
  }
  model.script("talker", () => ({ text: speak() }));
  const { id } = await server.api.post("/runs", { task: "Talk", agent: "talker" });
  const [watcher, bystander] = [connect(), connect()];
  const heard = { watcher: [] as string[], bystander: [] as string[] };
  watcher.on("text", ({ text }) => heard.watcher.push(text));
  bystander.on("text", ({ text }) => heard.bystander.push(text));
  await Promise.all([outcomeOf(bystander), watcher.emitWithAck("watch", { runId: id, after: 0 })]);
  steps.watching = true;
  await expect.poll(() => heard.watcher.join("")).toBe(words.join(""));
  expect(heard.bystander).toEqual([]);
  watcher.close();
  steps.closed = true;
  await expect.poll(() => statusOf(id)).toBe("succeeded");
});

test("a faulty watch is answered, and the socket goes on to hear of changes", async () => {
  const { id } = await server.api.post("/runs", { task: "Refund order 1043", agent: "sample-refund-clerk" });
  const socket = connect();
  const topics: string[] = [];
  socket.on("changed", (changed) => topics.push(...changed));
  const codeOf = async (watch: unknown) => Reflect.get(await socket.emitWithAck("watch", watch as never), "code");
  socket.emit("unwatch", null as never);
  socket.emit("watch", null as never, null as never);
  expect(await codeOf("text")).toBe("BAD_REQUEST");
  expect(await codeOf({ runId: id, after: 100_000 })).toBe("BAD_REQUEST");
  expect(await codeOf({ runId: randomUUID(), after: 0 })).toBe("NOT_FOUND");
  await server.api.post("/apply", { resources: [{ kind: "Policy", name: "new" }] });
  await expect.poll(() => topics).toContain("registry");
});

test("a socket is closed once its token is revoked or its session has ended", async () => {
  const { cookie, token, tokenId } = await addUser(server, "viewer");
  const sockets = [connect({ auth: { token } }), connect({ extraHeaders: { cookie } }), connect()];
  expect(await Promise.all(sockets.map(outcomeOf))).toEqual(["in", "in", "in"]);
  await server.api.delete(`/tokens/${tokenId}`);
  await request(server, "POST", "/api/auth/sign-out", {}, { cookie });
  await expect.poll(() => sockets.map(({ connected }) => connected)).toEqual([false, false, true]);
});
