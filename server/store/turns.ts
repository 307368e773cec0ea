import { sql } from "./database";
import { insertRows } from "./row-sql";
import type { TurnRow } from "./rows";
import type { RunTx } from "./transaction";

export function insertTurn(tx: RunTx, turn: TurnRow): void {
  insertRows(tx, "turn", [turn]);
}

export function loadTurns(tx: RunTx, delegationId: string): Promise<TurnRow[]> {
  return tx.read(sql`SELECT * FROM turn WHERE "delegationId" = ${delegationId}::uuid ORDER BY number`);
}

/** The last thing that the agent said, or null when it has said nothing. */
export async function lastOutput(tx: RunTx, delegationId: string): Promise<string | null> {
  const [turn] = await tx.read<{ text: string }>(
    sql`SELECT text FROM turn WHERE "delegationId" = ${delegationId}::uuid AND text ~ '\\S' ORDER BY number DESC LIMIT 1`,
  );
  return turn?.text ?? null;
}

/** How much of a turn reached the log before whoever was streaming it went away. */
export async function streamedChars(tx: RunTx, delegationId: string, turn: number): Promise<number> {
  const [row] = await tx.read<{ chars: number }>(
    sql`SELECT coalesce(sum(length(data->>'text')), 0)::int AS chars FROM event
    WHERE "delegationId" = ${delegationId}::uuid AND type = 'turn.streamed' AND (data->>'turn')::int = ${turn}`,
  );
  return row?.chars ?? 0;
}

/** Whether one of the delegation's replies was this text, apart from the space around it. */
export async function hasReplied(tx: RunTx, delegationId: string, text: string): Promise<boolean> {
  const replies = await tx.read<{ text: string }>(
    sql`SELECT text FROM turn WHERE "delegationId" = ${delegationId}::uuid AND strpos(text, ${text.trim()}) > 0`,
  );
  return text.trim() !== "" && replies.some((reply) => reply.text.trim() === text.trim());
}
