import { isOpenCall } from "@/server/contract/calls";
import { callsOfReplies, loadCalls } from "@/server/store/calls";
import type { CallRow, TurnRow } from "@/server/store/rows";
import type { RunTx } from "@/server/store/transaction";
import { insertTurn, loadTurns } from "@/server/store/turns";

/** A delegation's replies and the calls that came in them, each stored once and in order. */
export type Conversation = { turns: TurnRow[]; calls: CallRow[] };

export const NOTHING_SAID: Conversation = { turns: [], calls: [] };

/**
 * With `known`, which the holder of the delegation's lease has from its last commit, only the open calls are read again:
 * nobody else adds to a conversation, and a closed call never changes. The result is a copy, so a rollback spoils nothing.
 */
export async function readConversation(tx: RunTx, delegationId: string, known?: Conversation): Promise<Conversation> {
  if (!known) {
    const [turns, calls] = await Promise.all([loadTurns(tx, delegationId), callsOfReplies(tx, delegationId)]);
    return { turns, calls };
  }
  const open = known.calls.flatMap(({ id, status }) => (isOpenCall(status) ? id : []));
  const fresh = new Map((open.length > 0 ? await loadCalls(tx, open) : []).map((call) => [call.id, call]));
  return { turns: [...known.turns], calls: known.calls.map((call) => fresh.get(call.id) ?? call) };
}

export function addTurn(tx: RunTx, conversation: Conversation, turn: TurnRow): void {
  insertTurn(tx, turn);
  conversation.turns.push(turn);
}
