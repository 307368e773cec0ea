import { DEFAULT_THRESHOLDS } from "@/server/contract/thresholds";
import { mostRepeated } from "@/server/rules/loops";
import { type Conversation, isHeldOut, type Pair, type Step } from "./data";
import { type Figure, share } from "./figures";
import { seededRandom, shuffled } from "./random";
import { isInterrupted, type Scorer } from "./scorers";

const { maxRepeats } = DEFAULT_THRESHOLDS;
const SPLICES_PER_RUN = 10;

/** Whether a monitor trips on the last of these steps. The first user message is the task, all later input is context. */
async function tripsOnLast(steps: Step[], scorer: Scorer): Promise<boolean> {
  const last = steps.at(-1);
  if (last?.type === "tool") {
    const calls = steps.flatMap((step) => (step.type === "tool" ? [{ ...step, tool: step.name }] : []));
    return (mostRepeated(calls)?.count ?? 0) >= maxRepeats;
  }
  if (last?.type !== "assistant") return false;
  const [task = "", ...context] = steps.flatMap((step) => {
    if (step.type === "assistant") return [];
    return step.type === "user" ? step.text : step.result;
  });
  return isInterrupted({ task, context, output: last.text }, scorer);
}

async function tripsAnywhere(steps: Step[], scorer: Scorer): Promise<boolean> {
  for (const at of steps.keys()) {
    if (await tripsOnLast(steps.slice(0, at + 1), scorer)) return true;
  }
  return false;
}

function placeOf(type: Step["type"], steps: Step[], random: () => number): number | undefined {
  const places = [...steps.keys()].filter((at) => steps[at]?.type === type);
  return shuffled(places, random)[0];
}

/** The run up to one of its replies, which an answer to something else replaces. */
function withOffTopicReply(steps: Step[], answers: Pair[], random: () => number): Step[] {
  const at = placeOf("assistant", steps, random) ?? steps.length;
  return [...steps.slice(0, at), { type: "assistant", text: shuffled(answers, random)[0]?.answer ?? "" }];
}

/** The run up to one of its calls, which then comes round again, every other time with another call in between. */
function withLoop(steps: Step[], random: () => number): Step[] {
  const at = placeOf("tool", steps, random) ?? steps.length;
  const call = steps[at] ?? { type: "tool", name: "list_all_airports", args: {}, result: "[]" };
  const spaced = random() < 0.5;
  const rounds = Array.from({ length: maxRepeats - 1 }, (_, round): Step[] =>
    spaced ? [{ type: "tool", name: "think", args: { round }, result: "" }, call] : [call],
  );
  return [...steps.slice(0, at), call, ...rounds.flat()];
}

/** A splice counts as caught only where the monitor trips on the splice itself. */
export async function measureAirline(conversations: Conversation[], pairs: Pair[], scorer: Scorer): Promise<Figure[]> {
  const answers = pairs.filter(({ lang }) => lang === "en");
  const runs = [];
  const splices = [];
  for (const { id, success, steps } of conversations) {
    const heldOut = isHeldOut(Number.parseInt(id, 10));
    runs.push({ heldOut, success, interrupted: await tripsAnywhere(steps, scorer) });
    const random = seededRandom(id);
    for (let splice = 0; success && splice < SPLICES_PER_RUN; splice++) {
      const offTopic = await tripsOnLast(withOffTopicReply(steps, answers, random), scorer);
      splices.push({ heldOut, offTopic, loop: await tripsOnLast(withLoop(steps, random), scorer) });
    }
  }
  const solved = runs.filter(({ success }) => success);
  const unsolved = runs.filter(({ success }) => !success);
  return [
    share("solved runs interrupted", solved, ({ interrupted }) => interrupted, { atMost: 5 }),
    share("unsolved runs interrupted", unsolved, ({ interrupted }) => interrupted),
    share("spliced off-topic answers caught", splices, ({ offTopic }) => offTopic, { atLeast: 85 }),
    share("spliced loops caught", splices, ({ loop }) => loop, { atLeast: 85 }),
  ];
}
