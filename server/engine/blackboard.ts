import { type BlackboardEntry, type BlackboardWrite, blackboardWriteSchema } from "@/server/contract/blackboard";
import { WatchbillError } from "@/server/contract/errors";
import { LIMITS } from "@/server/contract/limits";
import { BLACKBOARD_READ } from "@/server/contract/tool";
import { excerpt, type JsonObject } from "@/server/contract/values";
import { parseInput } from "@/server/rules/input-faults";
import { currentEntries, insertEntry, keysAfter } from "@/server/store/blackboard";
import type { CallRow } from "@/server/store/rows";
import type { RunChange } from "@/server/store/run-change";
import { failCall, succeedCall } from "./gate/settle";
import type { Work } from "./work/work";

const KEYS_LISTED = 200;

type Writer = Pick<BlackboardEntry, "by" | "delegationId">;

/** The run's lock is what makes the comparison and the write one act. */
export async function writeEntry(
  change: RunChange,
  { key, value, expectedVersion }: BlackboardWrite,
  writer: Writer,
): Promise<BlackboardEntry> {
  const { tx, run } = change;
  const [current] = await currentEntries(tx, run.id, [key]);
  const version = current?.version ?? 0;
  if (expectedVersion !== undefined && expectedVersion !== version) {
    const now = current
      ? `${current.by} has set it to ${excerpt(JSON.stringify(current.value), 1000)}`
      : "it does not exist";
    throw new WatchbillError("CONFLICT", `"${key}" is at version ${version}, not ${expectedVersion}: ${now}.`);
  }
  if (!current && run.blackboardKeys >= LIMITS.blackboardKeys) {
    throw new WatchbillError("BAD_REQUEST", `The blackboard is full: it holds ${LIMITS.blackboardKeys} keys.`);
  }
  const entry = { key, version: version + 1, value, ...writer, at: new Date().toISOString() };
  await insertEntry(tx, run.id, entry);
  if (!current) change.update({ blackboardKeys: run.blackboardKeys + 1 });
  change.emit("blackboard.written", { key, version: entry.version, value, by: writer.by }, writer.delegationId);
  return entry;
}

async function answer({ change, delegation }: Work, tool: string, args: JsonObject): Promise<JsonObject> {
  const { tx, run } = change;
  if (tool !== BLACKBOARD_READ) {
    const writer = { by: delegation.agent, delegationId: delegation.id };
    const { key, version } = await writeEntry(change, parseInput(blackboardWriteSchema, args), writer);
    return { key, version };
  }
  if (typeof args.key !== "string")
    return { keys: await keysAfter(tx, run.id, "", KEYS_LISTED), total: run.blackboardKeys };
  const [entry] = await currentEntries(tx, run.id, [args.key]);
  return { key: args.key, version: entry?.version ?? 0, value: entry?.value ?? null };
}

/** Carries out an agent's call to a blackboard tool, in the transaction that records its result. */
export async function callBlackboard(work: Work, call: CallRow, args: JsonObject): Promise<void> {
  try {
    await succeedCall(work.change, call, JSON.stringify(await answer(work, call.tool, args)));
  } catch (error) {
    if (!(error instanceof WatchbillError)) throw error;
    await failCall(work.change, call, error.message);
  }
}
