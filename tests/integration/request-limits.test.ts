import { once } from "node:events";
import { request as httpRequest } from "node:http";
import { io } from "socket.io-client";
import { afterAll, afterEach, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { LIMITS } from "@/server/contract/limits";
import { request } from "../support/accounts";
import { OVERSIZED, postText, SMALL_HEAP } from "../support/oversized";
import { startWatchbill, type Watchbill } from "../support/server";

/** Its burst has room for the most waits that one token may hold. */
const RATE = 120;

let server: Watchbill;
beforeAll(async () => {
  // Trusting the test as a proxy lets each case use up an address of its own.
  const env = { ...SMALL_HEAP, WATCHBILL_RATE_LIMIT: `${RATE}`, WATCHBILL_TRUST_PROXY: "loopback" };
  server = await startWatchbill({ env });
});
afterEach(async () => expect((await server.api.get("/runs?limit=1")).items).toBeInstanceOf(Array));
afterAll(async () => expect(await server.stop()).toBe(0));

const bearer = (token: string) => ({ authorization: `Bearer ${token}` });
const from = (address: string) => ({ "x-forwarded-for": address });
const get = (path: string, headers: Record<string, string>) => request(server, "GET", path, undefined, headers);
const newToken = async (): Promise<string> => (await server.api.post("/tokens", { name: "t", role: "viewer" })).token;
const batchOf = (calls: number, separator = ",") => `/api/trpc/${Array(calls).fill("none").join(separator)}?batch=1`;

async function until429(send: () => ReturnType<typeof request>) {
  for (let sent = 0; ; sent++) {
    const reply = await send();
    if (reply.status === 429) return { ...reply, sent };
  }
}

function connect(token: string, address: string) {
  const options = { auth: { token }, extraHeaders: from(address), forceNew: true, reconnection: false };
  const socket = io(server.url, { transports: ["websocket"], timeout: 60_000, ...options });
  onTestFinished(() => void socket.close());
  const outcome = new Promise<string>((end) => {
    socket.on("connect", () => end("in")).on("connect_error", ({ message }) => end(message));
  });
  return { socket, outcome };
}

describe("bodies", () => {
  test.each(OVERSIZED)("%s: refused", async (_, path, body, refusal) => {
    expect(await postText(server, path, body())).toMatch(refusal);
  });

  function upload(headers: object) {
    const sent = httpRequest(`${server.url}/api/v1/runs`, {
      method: "POST",
      agent: false,
      headers: { connection: "keep-alive", ...bearer(server.token), ...headers },
    });
    onTestFinished(() => void sent.destroy());
    sent.on("error", () => {}).flushHeaders();
    return sent;
  }

  test("one of no stated length is refused before it ends", async () => {
    const sent = upload({ "transfer-encoding": "chunked" });
    sent.write(Buffer.alloc(LIMITS.bodyBytes + 1));
    expect((await once(sent, "response"))[0].statusCode).toBe(413);
  });

  test.each(["/api/trpc/runs.start", "/api/v1/invitations/preview", "/api/auth/sign-in/email"])(
    "a stranger's at %s must be small",
    async (path) => {
      const { status, body } = await request(server, "POST", path, { token: "x".repeat(LIMITS.strangerBodyBytes) });
      expect([status, (body.error ?? body).message]).toEqual([413, expect.stringContaining("before sign-in")]);
    },
  );

  test("large ones that stall keep out large ones only, and only until they go", async () => {
    const count = LIMITS.bodiesAtOnceBytes / LIMITS.bodyBytes;
    const stalled = Array.from({ length: count + 1 }, () => upload({ "content-length": LIMITS.bodyBytes }));
    const [refused] = await Promise.race(stalled.map((sent) => once(sent, "response")));
    expect([refused.statusCode, refused.headers["retry-after"]]).toEqual([429, "1"]);
    const large = () => postText(server, "/runs", JSON.stringify({ task: "x".repeat(1e6) }));
    expect(await large()).toMatch(/^429 .*too many large requests/);
    expect(await postText(server, "/tokens", '{"name":"small","role":"viewer"}')).toMatch(/^200/);
    for (const sent of stalled) sent.destroy();
    await expect.poll(large).toMatch(/^400 task/);
  });

  test("six at once, which would parse into more than the heap, are each refused", async () => {
    const body = `{"task":"a","pattern":"map_reduce","agent":"a","items":[${"{},".repeat(990_000)}{}]}`;
    const answers = await Promise.all(Array.from({ length: 6 }, () => postText(server, "/runs", body)));
    expect(answers.filter((answer) => !/^(400 items|429 .*large requests)/.test(answer))).toEqual([]);
  });
});

describe("rates", () => {
  test.each([",", "%2C"])("each call of a batch split by %s counts, against that token alone", async (separator) => {
    const [token, other] = [await newToken(), await newToken()];
    const send = () => get(batchOf(LIMITS.callsPerBatch, separator), bearer(token));
    const { body, headers, sent } = await until429(send);
    expect(sent).toBeGreaterThanOrEqual((RATE * LIMITS.burstSeconds) / LIMITS.callsPerBatch);
    expect(body.error.message).toMatch(`the limit is ${RATE} a second for one token or user. Try again in 1 s.`);
    expect(headers.get("retry-after")).toBe("1");
    expect((await get(batchOf(LIMITS.callsPerBatch), bearer(other))).status).toBe(404);
    await expect.poll(async () => (await send()).status, { interval: 1000 }).toBe(404);
  });

  test("a longer batch is refused whole", async () => {
    expect((await get(batchOf(LIMITS.callsPerBatch + 1), bearer(server.token))).status).toBe(400);
  });

  test("a flood of wrong tokens stops that address, but not its known callers or its health checks", async () => {
    const address = from("203.0.113.1");
    const flood = () => get(batchOf(LIMITS.callsPerBatch), { ...address, ...bearer(`wb_${Math.random()}`) });
    expect((await until429(flood)).body.error.message).toMatch("from one address, before sign-in");
    expect((await get(batchOf(LIMITS.callsPerBatch), { ...address, ...bearer(server.token) })).status).toBe(404);
    expect((await get("/health", address)).status).toBe(200);
    expect((await get(batchOf(LIMITS.callsPerBatch), from("203.0.113.2"))).status).toBe(404);
  });

  test("a socket that floods is closed", async () => {
    const { socket, outcome } = connect(await newToken(), "203.0.113.3");
    expect(await outcome).toBe("in");
    for (let sent = 0; sent < 5 * RATE * LIMITS.burstSeconds; sent++) socket.emit("unwatch", {});
    await expect.poll(() => socket.connected).toBe(false);
  });
});

describe("what is held open", () => {
  test("sockets, for each token", async () => {
    const [token, address] = [await newToken(), "203.0.113.4"];
    const held = [];
    while (held.length < LIMITS.socketsPerCaller) {
      const wave = Array.from({ length: 50 }, () => connect(token, address));
      expect(new Set(await Promise.all(wave.map(({ outcome }) => outcome)))).toEqual(new Set(["in"]));
      held.push(...wave);
    }
    expect(await connect(token, address).outcome).toMatch(`may hold ${LIMITS.socketsPerCaller} sockets`);
    expect(await connect(await newToken(), address).outcome).toBe("in");
    held[0]?.socket.close();
    await expect.poll(() => connect(token, address).outcome).toBe("in");
  });

  test("waits at the gate, which never keep the token from its other calls", async () => {
    const connector = { type: "external" };
    const resources = [
      { kind: "Tool", name: "pay", connector },
      { kind: "Agent", name: "payer", connector, tools: ["pay"] },
      { kind: "Policy", name: "all", rules: [{ name: "all", tool: "pay", decision: "escalate" }] },
    ];
    await server.api.post("/apply", { resources });
    const { token } = await server.api.post("/tokens", { name: "payer", agent: "payer" });
    const asked = { session: "s", callId: "c", tool: "pay", args: {} };
    const { body: call } = await server.api.send("POST", "/gate", asked, { token });
    const wait = (seconds: number) => get(`/api/v1/gate/${call.id}?waitSeconds=${seconds}`, bearer(token));

    const waits = Array.from({ length: LIMITS.gateWaitsPerCaller + 1 }, () => wait(LIMITS.gateWaitSeconds));
    const first = await Promise.race(waits);
    expect([first.status, first.headers.get("retry-after")]).toEqual([429, "1"]);
    expect(first.body.message).toMatch("calls at once");
    expect((await wait(0)).body.decision).toBe("escalate");
    const [item] = (await server.api.get("/escalations?status=open")).items;
    await server.api.post(`/escalations/${item.id}/decision`, { decision: "approve" });
    const approved = (await Promise.all(waits)).filter(({ body }) => body.decision === "approve");
    expect(approved).toHaveLength(LIMITS.gateWaitsPerCaller);
    expect((await wait(1)).status).toBe(200);
  });
});
