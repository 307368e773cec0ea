import { insertRows, patchRow } from "./row-sql";
import type { CallRow } from "./rows";
import type { RunTx } from "./transaction";

// Only the gate may import this file; the linter sees to that.

export function insertCall(tx: RunTx, call: CallRow): void {
  insertRows(tx, "call", [tx.track(call)]);
}

export function updateCall(tx: RunTx, call: CallRow, patch: Partial<CallRow>): void {
  patchRow(tx, "call", call, patch);
}
