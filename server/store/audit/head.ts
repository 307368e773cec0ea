import { type AuditHeader, headSchema } from "@/server/contract/audit";
import type { Link } from "@/server/rules/audit/chain";
import type { Tx } from "../database";
import { auditPublicKey, signHead } from "./keys";

const KEY = "audit-head";

export async function writeHead(tx: Tx, link: Link): Promise<void> {
  const { head, signature } = signHead(link);
  const value = `${head} ${signature}`;
  await tx.setting.upsert({ where: { key: KEY }, create: { key: KEY, value }, update: { value } });
}

export async function readHeader(tx: Tx): Promise<AuditHeader> {
  const row = await tx.setting.findUnique({ where: { key: KEY } });
  const [head = "", signature = ""] = row?.value.split(" ") ?? [];
  const signed = headSchema.safeParse(head).success ? { head, signature } : null;
  return { watchbillAudit: 1, publicKey: auditPublicKey(), signed };
}
