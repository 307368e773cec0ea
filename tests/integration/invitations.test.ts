import { afterAll, beforeAll, expect, test } from "vitest";
import { addUser, PASSWORD, request, signIn } from "../support/accounts";
import { startWatchbill, type Watchbill } from "../support/server";

let server: Watchbill;
beforeAll(async () => {
  server = await startWatchbill();
});
afterAll(() => server.stop());

async function invite(email: string, extra: object = {}, token = server.token) {
  const { body } = await server.api.send("POST", "/invitations", { email, role: "approver", ...extra }, { token });
  return { ...body, token: new URL(body.link).hash.slice(1) };
}
const preview = (token: string) => server.api.send("POST", "/invitations/preview", { token }, { token: null });
const accept = (token: string, extra: object = {}) =>
  request(server, "POST", "/api/auth/accept-invitation", { token, name: "Newcomer", password: PASSWORD, ...extra });
const listed = async () => (await server.api.get("/invitations")).items.map(({ email }: { email: string }) => email);
const audited = async (email: string) =>
  (await server.sql("SELECT action FROM audit_entry WHERE subject = $1", [email])).map(({ action }) => action).sort();

test("a link can be read any number of times, and used once", async () => {
  const { token, link, email } = await invite(" First@Example.com");
  expect([link, email]).toEqual([`${server.url}/invite#${token}`, "first@example.com"]);
  const stored = await server.sql("SELECT i::text FROM invitation i UNION ALL SELECT a::text FROM audit_entry a");
  expect(JSON.stringify([stored, await server.api.get("/invitations")])).not.toContain(token);
  expect(await preview(token)).toMatchObject({ status: 200, body: { email, role: "approver" } });
  for (const bad of [{ password: "short" }, { role: "admin" }, { email: "other@example.com" }]) {
    expect((await accept(token, bad)).status).toBe(400);
  }
  expect(await listed()).toContain(email);

  const replies = await Promise.all([accept(token), accept(token), accept(token)]);
  expect(replies.map(({ status }) => status).sort()).toEqual([200, 404, 404]);
  const cookie = replies.find(({ status }) => status === 200)?.cookie ?? "";
  const session = await request(server, "GET", "/api/v1/session", undefined, { cookie });
  expect(session.body.user).toMatchObject({ name: "Newcomer", email, role: "approver" });
  expect((await signIn(server, email)).status).toBe(200);
  expect(await listed()).not.toContain(email);
  expect(await audited(email)).toEqual(["invitation.accepted", "invitation.created", "user.created"]);
  expect((await server.api.send("POST", "/invitations", { email, role: "admin" })).status).toBe(409);
});

test("a link that is revoked, replaced or expired makes nobody a user", async () => {
  const revoked = await invite("revoked@example.com");
  await server.api.delete(`/invitations/${revoked.id}`);
  const replaced = await invite("twice@example.com", { role: "admin" });
  const current = await invite("twice@example.com");
  const expired = await invite("late@example.com", { expiresInDays: 0.000001 });
  await expect.poll(async () => (await preview(expired.token)).body.message).toContain("expired");

  for (const { token, email } of [revoked, replaced, expired]) {
    expect([(await accept(token)).status, (await signIn(server, email)).status]).toEqual([404, 401]);
  }
  expect((await preview(current.token)).body.role).toBe("approver");
  expect(await audited(revoked.email)).toEqual(["invitation.created", "invitation.revoked"]);
  expect((await server.api.send("DELETE", `/invitations/${revoked.id}`)).status).toBe(404);
});

test("an invitation ends with its maker's right to invite, and when the address gets a user", async () => {
  const [demoted, removed] = [await addUser(server, "admin"), await addUser(server, "admin")];
  await addUser(server, "admin");
  const ended = [
    await invite("a@example.com", {}, demoted.token),
    await invite("b@example.com", {}, removed.token),
    await invite("c@example.com"),
  ];
  await server.api.put(`/users/${demoted.id}/role`, { role: "viewer" });
  await server.api.delete(`/users/${removed.id}`);
  await server.api.post("/users", { name: "C", email: "c@example.com", password: PASSWORD, role: "viewer" });
  for (const { token } of ended) expect((await preview(token)).status).toBe(404);
});
