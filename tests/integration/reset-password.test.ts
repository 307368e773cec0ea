import { readdir } from "node:fs/promises";
import { expect, onTestFinished, test } from "vitest";
import { addUser, request, signIn } from "../support/accounts";
import { useCommand } from "../support/command";
import { createFolder, startWatchbill } from "../support/server";

const NEW_PASSWORD = "a brand new password";
const SECRET = "reset-secret-0123456789abcdef0123456789";

const watchbill = useCommand();

async function reset(args: string[], env: Record<string, string>, password = NEW_PASSWORD) {
  const { code, stdout, stderr } = await watchbill(["admin", "reset-password", ...args], env, `${password}\n`);
  return { code, said: stdout + stderr };
}

test("with DATABASE_URL it ends sessions and a lock-out, is audited, and changes nothing when refused", async () => {
  const server = await startWatchbill({ env: { WATCHBILL_SECRET: SECRET } });
  onTestFinished(async () => void (await server.stop()));
  const env = { DATABASE_URL: server.databaseUrl, WATCHBILL_SECRET: SECRET, WATCHBILL_DATA_DIR: server.dataDir };
  const [{ email, cookie }, other] = [await addUser(server, "admin"), await addUser(server, "viewer")];
  const signedIn = async (cookie: string) =>
    (await request(server, "GET", "/api/v1/session", undefined, { cookie })).body.user !== null;

  const refusals = [
    [await reset([email, NEW_PASSWORD], env), 2, "never taken as an argument"],
    [await reset([email], env, "short"), 2, "10 to 128 characters"],
    [await reset(["nobody@example.com"], env), 2, "There is no user nobody@example.com"],
    [await reset([email], { ...env, WATCHBILL_SECRET: `not-${SECRET}` }), 3, "does not match this database"],
  ] as const;
  for (const [result, code, cause] of refusals) expect(result).toEqual({ code, said: expect.stringContaining(cause) });
  expect(await signedIn(cookie)).toBe(true);

  await Promise.all(Array.from({ length: 10 }, () => signIn(server, email, "a wrong guess")));
  expect((await signIn(server, email)).status).toBe(429);
  const done = await reset([email.toUpperCase(), "--json"], env);
  expect(JSON.parse(done.said)).toEqual({ email, sessionsEnded: 1 });
  expect([await signedIn(cookie), await signedIn(other.cookie)]).toEqual([false, true]);
  expect((await signIn(server, email)).status).toBe(401);
  expect((await signIn(server, email, NEW_PASSWORD)).status).toBe(200);
  const resets = async () => (await server.api.get("/audit?search=password_reset")).items;
  await expect.poll(resets).toMatchObject([{ subject: email }]);
  expect(await server.api.get("/audit/verify")).toMatchObject({ ok: true });
}, 180_000);

test("with the private Postgres it works while the server runs and while it is stopped, and creates none", async () => {
  const server = await startWatchbill({ env: { DATABASE_URL: undefined, WATCHBILL_SECRET: undefined } });
  onTestFinished(async () => void (await server.stop()));
  const env = { WATCHBILL_DATA_DIR: server.dataDir };
  const { email } = await addUser(server, "admin");

  expect(await reset([email], env)).toMatchObject({ code: 0 });
  expect((await signIn(server, email, NEW_PASSWORD)).status).toBe(200);
  await server.stop();
  expect(await reset([email], env, "set while it was stopped")).toMatchObject({ code: 0 });
  await server.restart();
  expect((await signIn(server, email, "set while it was stopped")).status).toBe(200);
  expect(await server.api.get("/audit/verify")).toMatchObject({ ok: true });

  const empty = await createFolder();
  expect(await reset([email], { WATCHBILL_DATA_DIR: empty })).toEqual({
    code: 3,
    said: expect.stringContaining("There is no database"),
  });
  expect(await readdir(empty)).toEqual([]);
}, 180_000);
