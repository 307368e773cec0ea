import { createHash } from "node:crypto";
import { SESSION_PATTERN } from "@/server/contract/gate";
import { canonicalJson, idSchema, type JsonObject } from "@/server/contract/values";
import type { Statement } from "./burst";
import { atOnce, db, read, sql, type Tx } from "./database";
import type { CallRow } from "./rows";

/** Enough to tell a repeat: no threshold allows more identical calls than this. */
const LOOKALIKES = 100;

/** Where an agent's calls are recorded: in a session's own run, or in a delegation that Watchbill sent it over A2A. */
export type Berth = { runId: string; delegationId: string };

export type AskedCall = CallRow & { agent: string; isPaused: boolean; hasEnded: boolean };

/** Of fixed length, and says nothing of the names in it. */
export function keyOf(...names: string[]): string {
  return createHash("sha256").update(JSON.stringify(names)).digest("base64url");
}

/** Short on purpose: it only narrows a search, and must not give away arguments that have been redacted. */
export function gistOf(tool: string, args: JsonObject): number {
  return createHash("sha256")
    .update(canonicalJson([tool, args]))
    .digest()
    .readIntBE(0, 3);
}

function berthSql(agent: string, session: string): Statement {
  const delegationId = idSchema.safeParse(session).success ? session : null;
  return sql`SELECT "runId", id AS "delegationId" FROM delegation WHERE id = ${delegationId}::uuid AND agent = ${agent}
      AND remote ->> 'state' IS NOT NULL
    UNION ALL
    SELECT run.id, delegation.id FROM run JOIN delegation ON "runId" = run.id WHERE session = ${keyOf(agent, session)}`;
}

function askedCallSql(by: { id: string } | { askedAs: string }): Statement {
  const wanted = "id" in by ? sql`call.id = ${by.id}::uuid` : sql`"askedAs" = ${by.askedAs}`;
  return sql`SELECT call.*, agent, state = 'ended' AS "hasEnded",
      run.status = 'paused' OR EXISTS (SELECT FROM hold WHERE target = 'all') AS "isPaused"
    FROM call JOIN delegation ON delegation.id = "delegationId" JOIN run ON run.id = call."runId"
    WHERE ${wanted} AND "askedAs" IS NOT NULL`;
}

export async function findBerth(agent: string, session: string): Promise<Berth | undefined> {
  return (await read<Berth>(db(), berthSql(agent, session)))[0];
}

export async function findAskedCall(by: { id: string } | { askedAs: string }): Promise<AskedCall | undefined> {
  return (await read<AskedCall>(db(), askedCallSql(by)))[0];
}

export async function findAskedCallAndBerth(
  askedAs: string,
  agent: string,
  session: string,
): Promise<[AskedCall | undefined, Berth | undefined]> {
  const [[call], [berth]] = await atOnce<[AskedCall[], Berth[]]>(askedCallSql({ askedAs }), berthSql(agent, session));
  return [call, berth];
}

/** Whether the delegation's own calls are kept waiting, for a person or for a pause to end. */
export async function isKeptWaiting(delegationId: string): Promise<boolean> {
  const found = await db().$queryRaw<unknown[]>`
    SELECT 1 FROM call JOIN run ON run.id = "runId"
    WHERE "delegationId" = ${delegationId}::uuid AND (call.status IN ('held', 'unknown')
      OR call.status IN ('proposed', 'approved')
        AND (run.status = 'paused' OR EXISTS (SELECT FROM hold WHERE target = 'all')))
    LIMIT 1`;
  return found.length > 0;
}

/** The earlier calls that a new one could repeat. A session may hold any number, so they are not all read. */
export function callsBearingOn(tx: Tx, { runId, delegationId }: Berth, gist: number): Promise<CallRow[]> {
  return read(
    tx,
    sql`SELECT * FROM call WHERE "delegationId" = ${delegationId}::uuid AND id = ANY (ARRAY(
      (SELECT id FROM call WHERE "delegationId" = ${delegationId}::uuid AND gist = ${gist} ORDER BY id DESC LIMIT ${LOOKALIKES})
      UNION SELECT "callId" FROM escalation WHERE "runId" = ${runId}::uuid))
    ORDER BY id`,
  );
}

/** Sessions that have not been heard from since then, and have not been waiting for a person. */
export function silentSessions(since: Date, limit: number): Promise<Berth[]> {
  return db().$queryRaw`
    SELECT "runId", delegation.id AS "delegationId" FROM delegation JOIN run ON run.id = "runId"
    WHERE state = 'external' AND "gatedAt" < ${since} AND run.pattern = ${SESSION_PATTERN} AND run.status = 'running'
      AND NOT EXISTS (SELECT FROM escalation WHERE escalation."runId" = run.id AND "closedAt" >= ${since})
      AND NOT EXISTS (SELECT FROM hold WHERE target = 'all')
    LIMIT ${limit}`;
}

export async function lastGateCalls(agents: string[]): Promise<Map<string, { at: string; runId: string }>> {
  const rows = await db().$queryRaw<{ name: string; at: Date; runId: string }[]>`
    SELECT name, "gatedAt" AS at, "runId" FROM unnest(${agents}::text[]) name, LATERAL (
      SELECT "gatedAt", "runId" FROM delegation WHERE agent = name AND "gatedAt" IS NOT NULL
      ORDER BY "gatedAt" DESC LIMIT 1) latest`;
  return new Map(rows.map(({ name, at, runId }) => [name, { at: at.toISOString(), runId }]));
}
