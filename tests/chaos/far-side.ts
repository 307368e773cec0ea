import { EventEmitter } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { startModel } from "../support/model";
import { startTools } from "../support/tool";
import { BLOCKED_ABOVE, type Dice, HELD_ABOVE, type Payment } from "./plan";

const LONGEST_PAUSE_MS = 300;
const TOOL_TIMEOUT_SECONDS = 5;

/** One request that reached a tool. It is written down before the tool answers, or fails to. */
export type Entry = Payment & { tool: string; key: string; at: number };

export type FarSide = Awaited<ReturnType<typeof startFarSide>>;

/** The scripted model and tools. The first time that each is asked something, it misbehaves with chance `mishaps`. */
export async function startFarSide(dice: Dice, mishaps: number) {
  const [model, tools] = await Promise.all([startModel(), startTools()]);
  const ledger: Entry[] = [];
  const faults = { droppedStreams: 0, hungTools: 0 };
  /** Emits "request" whenever a replica calls the model or a tool. */
  const traffic = new EventEmitter();
  const seen = new Set<string>();

  function misbehaves(subject: string) {
    traffic.emit("request");
    const isFirst = !seen.has(subject);
    seen.add(subject);
    return isFirst && dice(`mishap ${subject}`) < mishaps;
  }
  const pause = (subject: string) => sleep(dice(`pause ${subject}`) * LONGEST_PAUSE_MS);

  model.script("clerk", async ({ messages, toolResults }) => {
    const task = messages.find(({ role }) => role === "user")?.content ?? "";
    const [, tool, ref, amount] = /\b(pay|file) (run\S+) (\d+)/.exec(task) ?? [];
    if (!tool) return "All settled.";
    const subject = `reply ${toolResults.length} ${ref}`;
    const drops = misbehaves(subject);
    await pause(subject);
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
      const { ref, amount } = args as Payment;
      ledger.push({ tool, ref, amount, key, at: performance.now() });
      if (misbehaves(`call ${ref}`)) {
        faults.hungTools++;
        return { hang: true };
      }
      await pause(`call ${ref}`);
      return ref.endsWith("full") ? { status: 409, body: "No room" } : {};
    });
  }

  const tool = (name: string, effect: string) => ({
    ...{ kind: "Tool", name, effect },
    connector: { type: "http", url: tools.url(name), timeoutSeconds: TOOL_TIMEOUT_SECONDS },
  });
  const resources = [
    tool("pay", "write"),
    tool("file", "idempotent"),
    {
      ...{ kind: "Agent", name: "clerk", tools: ["pay", "file"], maxConcurrent: 48 },
      connector: { type: "openai", baseUrl: model.baseUrl, model: "clerk" },
    },
    {
      kind: "Policy",
      name: "payments",
      rules: [
        { name: "filing", tool: "file", decision: "approve" },
        { name: "small", tool: "pay", when: `args.amount <= ${HELD_ABOVE}`, decision: "approve" },
        { name: "large", tool: "pay", when: `args.amount > ${HELD_ABOVE}`, decision: "escalate" },
        { name: "huge", tool: "pay", when: `args.amount > ${BLOCKED_ABOVE}`, decision: "block" },
      ],
    },
  ];
  return { resources, ledger, faults, traffic, close: () => Promise.all([model.close(), tools.close()]) };
}
