import { randomBytes } from "node:crypto";
import { EventEmitter, once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { startModel } from "../support/model";
import { startTools } from "../support/tool";
import { type Entry, Ledger } from "./ledger";
import { BLOCKED_ABOVE, type Dice, HELD_ABOVE, type Payment, runNameOf } from "./plan";

const LONGEST_PAUSE_MS = 300;
const LONGEST_PAUSE_AFTER_CANCEL_MS = 2000;
const TOOL_TIMEOUT_SECONDS = 5;
/** Well within the time-out, so that the replicas are still listening when the answers come. */
const GATHER_CALLS_MS = 300;
const FIRST_CALL_WAIT_MS = 3000;
/** More than fits in what is left of a table's last page. */
const BULK_BYTES = 20_000;

export const GIVEN_ON_A_FULL_DISK = "receipt given on a full disk";

export type FarSide = Awaited<ReturnType<typeof startFarSide>>;

function resourcesAt(baseUrl: string, toolUrl: (name: string) => string) {
  const http = (name: string) => ({ type: "http", url: toolUrl(name), timeoutSeconds: TOOL_TIMEOUT_SECONDS });
  const connector = { type: "openai", baseUrl, model: "clerk" };
  const rules = ["pay", "wire"].flatMap((tool) => [
    { name: `small-${tool}`, tool, when: `args.amount <= ${HELD_ABOVE}`, decision: "approve" },
    { name: `large-${tool}`, tool, when: `args.amount > ${HELD_ABOVE}`, decision: "escalate" },
    { name: `huge-${tool}`, tool, when: `args.amount > ${BLOCKED_ABOVE}`, decision: "block" },
  ]);
  return [
    { kind: "Tool", name: "pay", effect: "write", connector: http("pay") },
    { kind: "Tool", name: "file", effect: "idempotent", connector: http("file") },
    { kind: "Tool", name: "wire", effect: "write", connector: { type: "external" } },
    { kind: "Agent", name: "clerk", tools: ["pay", "file"], maxConcurrent: 48, connector },
    { kind: "Agent", name: "outsider", tools: ["wire"], connector: { type: "external" } },
    { kind: "Policy", name: "payments", rules: [{ name: "filing", tool: "file", decision: "approve" }, ...rules] },
  ];
}

/**
 * The scripted model and tools. The first time that each is asked something, it misbehaves with chance `mishaps`.
 * When a payment whose `ref` ends in "cancel" arrives, its run is cancelled before the tool answers.
 */
export async function startFarSide(dice: Dice, mishaps: number, cancel: (runName: string) => Promise<void>) {
  const [model, tools] = await Promise.all([startModel({ keepRequests: false }), startTools()]);
  const ledger = new Ledger();
  const faults = { droppedStreams: 0, hungTools: 0, answersOnFullDisk: 0 };
  /** Emits "request" whenever a replica calls the model or a tool, and "held" when an answer is kept back. */
  const traffic = new EventEmitter();
  const seen = new Set<string>();
  const inFlight = new Set<{ ref: string }>();
  const cancels = new Map<string, Promise<void>>();
  let hold: { entries: Entry[]; released: Promise<unknown> } | undefined;

  function misbehaves(subject: string) {
    traffic.emit("request");
    const isFirst = !seen.has(subject);
    seen.add(subject);
    return isFirst && dice(`mishap ${subject}`) < mishaps;
  }

  async function pause(subject: string, ref: string) {
    const request = { ref };
    inFlight.add(request);
    await cancels.get(ref);
    await sleep(dice(`pause ${subject}`) * (cancels.has(ref) ? LONGEST_PAUSE_AFTER_CANCEL_MS : LONGEST_PAUSE_MS));
    inFlight.delete(request);
  }

  model.script("clerk", async ({ messages, toolResults }) => {
    const task = messages.find(({ role }) => role === "user")?.content ?? "";
    const [, tool, ref, amount] = /\b(pay|file) (run\S+) (\d+)/.exec(task) ?? [];
    if (!tool) return "All settled.";
    const subject = `reply ${toolResults.length} ${ref}`;
    const drops = misbehaves(subject);
    await pause(subject, ref);
    if (drops) {
      faults.droppedStreams++;
      return { text: ["Let me ", "see"], drop: true };
    }
    return toolResults.length > 0
      ? { text: ["That ", "is ", "settled."] }
      : { calls: [{ tool, args: { ref, amount: Number(amount) } }] };
  });

  for (const tool of ["pay", "file"]) {
    tools.script(tool, async (args, { key }) => {
      const entry = ledger.add(tool, key, args as Payment);
      const { ref } = entry;
      if (ref.endsWith("cancel") && !cancels.has(ref)) cancels.set(ref, cancel(runNameOf(ref)));
      if (misbehaves(`call ${ref}`)) {
        faults.hungTools++;
        return { hang: true };
      }
      const status = ref.endsWith("full") ? 409 : 200;
      if (!hold) return pause(`call ${ref}`, ref).then(() => ({ status, body: `receipt for ${key}` }));
      const { entries, released } = hold;
      entries.push(entry);
      traffic.emit("held");
      await released;
      faults.answersOnFullDisk++;
      return { status, body: `${GIVEN_ON_A_FULL_DISK} ${randomBytes(BULK_BYTES).toString("hex")}` };
    });
  }

  return {
    resources: resourcesAt(model.baseUrl, tools.url),
    ledger,
    faults,
    traffic,
    /** The names of the runs that the model or a tool is about to answer. */
    runsInFlight: () => [...new Set([...inFlight].map(({ ref }) => runNameOf(ref)))],
    /** Gathers some calls, does `fill`, and only then answers them, at length. Gives those calls. */
    async answerAfter(fill: () => Promise<void>) {
      const firstCall = once(traffic, "held", { signal: AbortSignal.timeout(FIRST_CALL_WAIT_MS) }).catch(() => {});
      const entries: Entry[] = [];
      const released = firstCall.then(() => sleep(GATHER_CALLS_MS)).then(fill);
      hold = { entries, released };
      await released;
      hold = undefined;
      return entries;
    },
    close: () => Promise.all([model.close(), tools.close()]),
  };
}
