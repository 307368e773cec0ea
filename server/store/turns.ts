import type { Tx } from "./database";
import { orDbNull, type TurnRow } from "./rows";

export async function insertTurn(tx: Tx, turn: TurnRow): Promise<void> {
  await tx.turn.createMany({ data: { ...turn, opaque: orDbNull(turn.opaque) } });
}

export async function loadTurns(tx: Tx, delegationId: string): Promise<TurnRow[]> {
  return (await tx.turn.findMany({ where: { delegationId }, orderBy: { number: "asc" } })) as TurnRow[];
}

/** How much of a turn reached the log before whoever was streaming it went away. */
export async function streamedChars(tx: Tx, delegationId: string, turn: number): Promise<number> {
  const [row] = await tx.$queryRaw<{ chars: number }[]>`
    SELECT coalesce(sum(length(data->>'text')), 0)::int AS chars FROM event
    WHERE "delegationId" = ${delegationId}::uuid AND type = 'turn.streamed' AND (data->>'turn')::int = ${turn}`;
  return row?.chars ?? 0;
}
