import { setTimeout as sleep } from "node:timers/promises";
import { DEFAULT_THRESHOLDS } from "@/server/contract/thresholds";
import { log } from "@/server/log";
import { thresholdsNamed } from "@/server/rules/registry";
import { sealAudit } from "@/server/store/audit/seal";
import { dueRecalls, loadDelegation } from "@/server/store/delegations";
import { dueEscalations } from "@/server/store/escalations";
import { abandonedLeases, agentsWithQueues, type Lease } from "@/server/store/leases";
import { publish } from "@/server/store/notices";
import { notifiersWithDueDeliveries } from "@/server/store/outbox";
import { loadEscalation } from "@/server/store/read-escalations";
import { currentRegistry } from "@/server/store/registry";
import { changeRun } from "@/server/store/run-change";
import { silentSessions } from "@/server/store/sessions";
import { stepsClassifyingSince } from "@/server/store/steps";
import { expireIfOverdue } from "./decisions/decide";
import { remindIfDue } from "./inbox";
import { closeSession } from "./outside/session";
import { CLASSIFY_SECONDS } from "./run/classify";
import { requeue } from "./run/waiting";
import { loadWork } from "./work/work";
import { holds } from "./work/worker";

const BATCH = 500;
/** One at a time, a busy replica would take too long over all that a dead one has left. */
const RUNS_AT_ONCE = 8;
const PATIENCE_MS = 2000;

function takeOver(lease: Lease): Promise<void> {
  return changeRun(lease.runId, async (change) => {
    const delegation = await loadDelegation(change.tx, lease.delegationId);
    if (!holds(lease, delegation)) return;
    change.emit("delegation.recovered", { cause: "The server that was working on it stopped." }, delegation.id);
    await requeue(change, delegation);
  });
}

function remindOrExpire({ id, runId }: { id: string; runId: string }): Promise<void> {
  return changeRun(runId, async (change) => {
    const item = await loadEscalation(id, change.tx);
    await remindIfDue(change, item);
    await expireIfOverdue(change, item);
  });
}

const underWay = new Set<string>();

/** A job that fails or waits for a lock must not keep the sweeper from the others, nor pile up from sweep to sweep. */
async function attempt(subject: string, job: () => Promise<void>): Promise<void> {
  if (underWay.has(subject)) return;
  underWay.add(subject);
  const done = job()
    .catch((err) => log.error({ err, subject }, "could not sweep"))
    .finally(() => underWay.delete(subject));
  await Promise.race([done, sleep(PATIENCE_MS, undefined, { ref: false })]);
}

async function forEachRun<Item extends { runId: string }>(
  items: Item[],
  act: (item: Item) => Promise<void>,
): Promise<void> {
  const runIds = [...new Set(items.map(({ runId }) => runId))];
  async function sweepRun(id: string): Promise<void> {
    for (const item of items) if (item.runId === id) await act(item);
  }
  while (runIds.length > 0)
    await Promise.all(runIds.splice(0, RUNS_AT_ONCE).map((id) => attempt(`run ${id}`, () => sweepRun(id))));
}

async function closeSilentSessions(): Promise<void> {
  const { sessionIdleSeconds } = thresholdsNamed(await currentRegistry(), DEFAULT_THRESHOLDS.name);
  const since = new Date(Date.now() - sessionIdleSeconds * 1000);
  await forEachRun(await silentSessions(since, BATCH), ({ runId, delegationId }) =>
    changeRun(runId, async (change) => {
      const work = await loadWork(change, delegationId);
      const { state, gatedAt } = work.delegation;
      if (state !== "external" || (gatedAt ?? since) > since) return;
      await closeSession(work, { cause: "The agent fell silent" });
    }),
  );
}

/** Catches up on whatever a crash, a lost notice or the clock has left undone. Safe to run twice at once. */
export async function sweep(executor: string): Promise<void> {
  await forEachRun(await abandonedLeases(executor), takeOver);
  await forEachRun(await dueEscalations(BATCH), remindOrExpire);
  await closeSilentSessions();
  const stalled = await stepsClassifyingSince(new Date(Date.now() - (CLASSIFY_SECONDS + 5) * 1000));
  for (const { id, runId } of stalled) publish({ type: "classify", runId, stepId: id });
  for (const { id, runId } of await dueRecalls(BATCH)) publish({ type: "recall", runId, delegationId: id });
  for (const agent of await agentsWithQueues()) publish({ type: "work", agent });
  await attempt("the audit log", sealAudit);
  for (const notifier of await notifiersWithDueDeliveries(executor)) publish({ type: "deliver", notifier });
  publish({ type: "swept" });
}
