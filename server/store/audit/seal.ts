import { log } from "@/server/log";
import { GENESIS, hashOf, type Link, trustedHead } from "@/server/rules/audit/chain";
import { db, type Queryable, sql, write } from "../database";
import { Prisma } from "../generated/client";
import { inTurn } from "../in-turn";
import { readHeader, writeHead } from "./head";
import { proofOf } from "./keys";
import { recordAudit } from "./record";
import { selectEntries } from "./select";

const BATCH = 1000;

/** Sealing signs whatever it builds on, so what it finds wrong goes into the chain, where it stays a fault for good. */
async function noteTampering(tx: Queryable, finding: string): Promise<void> {
  log.error({ finding }, "the audit log has been tampered with");
  await recordAudit(tx, { action: "audit.tampered", actor: null, subject: finding });
}

async function endOfChain(tx: Queryable): Promise<Link> {
  const { signed, publicKey } = await readHeader(tx);
  const head = trustedHead(signed, publicKey);
  if (head) return head;
  const [last] = await selectEntries(tx, Prisma.sql`WHERE seq > 0 ORDER BY seq DESC LIMIT 1`);
  const end = last ? { seq: last.entry.seq, hash: hashOf(last.entry.previous, last.entry) } : GENESIS;
  await noteTampering(tx, `The signed head was missing or forged when the log ended at ${end.seq}.`);
  return end;
}

/** Resolves to whether more may be waiting. Call it inside `inTurn("audit")`. */
export async function sealBatch(tx: Queryable): Promise<boolean> {
  let end = await endOfChain(tx);
  const waiting = await selectEntries(tx, Prisma.sql`WHERE seq IS NULL ORDER BY seq, arrival LIMIT ${BATCH}`);
  const links: (Link & { arrival: string; previous: string })[] = [];
  let forged = false;
  for (const { arrival, proof, entry } of waiting) {
    const previous = end.hash;
    end = { seq: end.seq + 1, hash: hashOf(previous, entry) };
    links.push({ arrival, previous, ...end });
    if (proof === proofOf(entry)) continue;
    forged = true;
    await noteTampering(tx, `Entry ${end.seq} was inserted or altered before it was sealed.`);
  }
  await write(
    tx,
    sql`UPDATE audit_entry SET seq = link.seq, previous = link.previous, hash = link.hash, proof = NULL
    FROM json_to_recordset(${JSON.stringify(links)}::json) AS link(arrival bigint, seq int, previous text, hash text)
    WHERE audit_entry.arrival = link.arrival AND audit_entry.arrival = ANY(${links.map(({ arrival }) => arrival)}::text[]::bigint[])`,
  );
  await writeHead(tx, end);
  return forged || waiting.length === BATCH;
}

/** Chains every entry that has been committed so far. Writers never wait for it. */
export async function sealAudit(): Promise<void> {
  let more = (await db().auditEntry.findFirst({ where: { seq: null }, select: { id: true } })) !== null;
  while (more) more = await inTurn("audit", sealBatch);
}
