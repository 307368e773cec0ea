import { LRUCache } from "lru-cache";
import type { Actor } from "@/server/contract/access";
import { badInput, WatchbillError } from "@/server/contract/errors";
import type { GateAnswer, GateClose, GateRequest, GateResult } from "@/server/contract/gate";
import { sameJson } from "@/server/contract/values";
import { askAbout, claim, hearFrom, takeResult } from "@/server/engine/outside/calls";
import { closeSession, isSession, openSession } from "@/server/engine/outside/session";
import { callIn, isPaused, loadWork, type Work } from "@/server/engine/work/work";
import { gateUserProblems } from "@/server/rules/check-request";
import { holdsUnsafeInteger } from "@/server/rules/exact-integers";
import { answerAbout } from "@/server/rules/gate-answer";
import { isDisabled } from "@/server/rules/registry";
import { loadCall, loadCalls } from "@/server/store/calls";
import { currentRegistry } from "@/server/store/registry";
import type { CallRow } from "@/server/store/rows";
import { changeRun, changeRunWith } from "@/server/store/run-change";
import {
  type AskedCall,
  type Berth,
  callsBearingOn,
  findAskedCall,
  findAskedCallAndBerth,
  findBerth,
  gistOf,
  keyOf,
} from "@/server/store/sessions";
import { loadWorkRows } from "@/server/store/work-rows";

/** `agent` is the one that the caller's token is bound to. An admin's is bound to none, and may speak for any. */
export type Asker = { actor: Actor; agent: string | null };

function agentFor(named: string | undefined, { agent: bound }: Asker): string {
  const agent = named ?? bound;
  if (!agent) throw badInput({ path: "agent", message: "is required, as the token is not bound to an agent" });
  if (bound && agent !== bound) throw new WatchbillError("FORBIDDEN", `This token speaks only for the agent ${bound}.`);
  return agent;
}

function answerIn({ change, delegation }: Work, call: CallRow): GateAnswer {
  return answerAbout({ ...call, isPaused: isPaused(change), hasEnded: delegation.state === "ended" });
}

async function startSession(agent: string, session: string, by: Actor): Promise<void> {
  const registry = await currentRegistry();
  const problems = gateUserProblems(agent, registry);
  if (problems.length > 0) throw badInput(...problems);
  if (isDisabled(registry, agent)) throw badInput({ path: "agent", message: `${agent} is disabled` });
  await openSession(agent, session, registry.revision, by);
}

/** Spares a session's later calls a look-up. One that is out of date is found out under the run's lock. */
const recentSessions = new LRUCache<string, Berth>({ max: 1000 });

export async function askGate(request: GateRequest, asker: Asker): Promise<GateAnswer> {
  const { session, callId, tool, args } = request;
  const agent = agentFor(request.agent, asker);
  if (holdsUnsafeInteger(args))
    throw badInput({ path: "args", message: "holds a number too large to keep exactly: send it as text" });
  const askedAs = keyOf(agent, session, callId);
  const gist = gistOf(tool, args);
  const key = keyOf(agent, session);
  // It goes round again when another request has just opened or closed the session, or has asked the same.
  for (;;) {
    const recent = recentSessions.get(key);
    const [earlier, berth] = recent ? [undefined, recent] : await findAskedCallAndBerth(askedAs, agent, session);
    if (earlier?.tool === tool && sameJson(earlier.proposedArgs, args)) return answerAbout(earlier);
    if (earlier) {
      throw new WatchbillError(
        "CONFLICT",
        `callId: call ${earlier.id} has this id, and another tool or other arguments.`,
      );
    }
    if (!berth) {
      await startSession(agent, session, asker.actor);
      continue;
    }
    const answer = await changeRunWith(
      berth.runId,
      (tx) => loadWorkRows(tx, berth.delegationId, callsBearingOn(tx, berth, gist)),
      async (change, rows) => {
        const asked = await askAbout(await hearFrom(change, rows), { ...request, askedAs, gist });
        return asked && answerIn(asked, asked.call);
      },
    ).catch(async (error: unknown) => {
      const isGone = recent && error instanceof WatchbillError && error.code === "NOT_FOUND";
      if (!isGone && !(await findAskedCall({ askedAs }))) throw error;
    });
    // Setting it to nothing forgets it. An A2A agent's session is a delegation's id, and is always looked up.
    recentSessions.set(key, answer && berth.delegationId !== session ? berth : undefined);
    if (answer) return answer;
  }
}

export async function loadAskedCall(id: string, { agent }: Asker): Promise<AskedCall> {
  const call = await findAskedCall({ id });
  if (call && (!agent || agent === call.agent)) return call;
  throw new WatchbillError("NOT_FOUND", `The gate has not been asked about a call ${id}.`);
}

/** What `act` did is committed even when it says no, because saying no may have raised an item. */
async function actOn(
  id: string,
  asker: Asker,
  act: (work: Work, call: CallRow) => Promise<boolean>,
): Promise<[boolean, GateAnswer]> {
  const { runId, delegationId } = await loadAskedCall(id, asker);
  return changeRunWith(
    runId,
    (tx) => loadWorkRows(tx, delegationId, Promise.all([loadCall(tx, id)])),
    async (change, rows) => {
      const work = await hearFrom(change, rows);
      if (work.delegation.wrappingUp) work.calls = await loadCalls(change.tx, delegationId);
      const call = callIn(work, id);
      return [await act(work, call), answerIn(work, call)];
    },
  );
}

export async function claimCall(id: string, claimKey: string | undefined, asker: Asker): Promise<GateAnswer> {
  const [granted, answer] = await actOn(id, asker, (work, call) => claim(work, call, claimKey));
  if (granted) return answer;
  const message = answer.result ? "It has already run: `result` says how it went." : answer.reason;
  throw new WatchbillError("CONFLICT", `The call must not run now. ${message}`, [], answer);
}

export async function reportResult(id: string, result: GateResult, asker: Asker): Promise<GateAnswer> {
  if (result.ok && result.unknown) throw badInput({ path: "unknown", message: "goes only with `ok: false`" });
  const [allowed, answer] = await actOn(id, asker, (work, call) => takeResult(work, call, result));
  if (allowed) return answer;
  throw new WatchbillError("CONFLICT", "This call was not approved. Its result has been put on record.", [], answer);
}

/** Closing a session that is not open is no error, so that an agent can safely ask twice. */
export async function closeGateSession({ agent, session, ok }: GateClose, asker: Asker): Promise<string | null> {
  const berth = await findBerth(agentFor(agent, asker), session);
  if (!berth) return null;
  await changeRun(berth.runId, async (change) => {
    const work = await loadWork(change, berth.delegationId);
    const isOpen = isSession(work) && work.delegation.state !== "ended";
    if (isOpen) await closeSession(work, { ok, cause: "The agent closed the session" });
  });
  return berth.runId;
}
