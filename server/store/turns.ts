import type { Tx } from "./database";
import { insertRows } from "./row-sql";
import type { TurnRow } from "./rows";

export async function insertTurn(tx: Tx, turn: TurnRow): Promise<void> {
  await insertRows(tx, "turn", [turn]);
}

/** How much of a turn reached the log before whoever was streaming it went away. */
export async function streamedChars(tx: Tx, delegationId: string, turn: number): Promise<number> {
  const [row] = await tx.$queryRaw<{ chars: number }[]>`
    SELECT coalesce(sum(length(data->>'text')), 0)::int AS chars FROM event
    WHERE "delegationId" = ${delegationId}::uuid AND type = 'turn.streamed' AND (data->>'turn')::int = ${turn}`;
  return row?.chars ?? 0;
}
