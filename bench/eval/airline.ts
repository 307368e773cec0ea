import { type Conversation, isHeldOut, type Pair } from "./data";
import { type Figure, share } from "./figures";
import { pick, seededRandom } from "./random";
import { firstBreach, type RecordedTurn, replayAfter, type Work } from "./replay";

const SPLICES_PER_RUN = 10;

/** The customer's first message is the task, and the later ones are steering. Every reply is checked as a final answer. */
function read({ steps }: Conversation, instructions: string): { work: Work; turns: RecordedTurn[] } {
  const turns: RecordedTurn[] = [];
  const [first, ...rest] = steps;
  const told: string[] = [];
  for (const step of rest) {
    if (step.type === "user") told.push(step.text);
    else if (step.type === "assistant") turns.push({ told: told.splice(0), text: step.text, isAnswer: true });
    else turns.push({ told: told.splice(0), text: "", call: { ...step, tool: step.name }, isAnswer: false });
  }
  const tools = [...new Set(turns.flatMap(({ call }) => call?.tool ?? []))];
  return { work: { instructions, task: first?.type === "user" ? first.text : "", tools }, turns };
}

/** Whether drift trips on an answer to something else, put in place of one of the replies. */
async function catchesSplice(
  work: Work,
  turns: RecordedTurn[],
  answers: Pair[],
  random: () => number,
): Promise<boolean> {
  const replies = [...turns.keys()].filter((at) => turns[at]?.isAnswer);
  const at = pick(replies, random);
  const splice = { told: turns[at]?.told, text: pick(answers, random).answer, isAnswer: true };
  return (await replayAfter(work, turns.slice(0, at)).take(splice))?.reason === "off_topic";
}

export async function measureAirline(conversations: Conversation[], policy: string, pairs: Pair[]): Promise<Figure[]> {
  const answers = pairs.filter(({ lang }) => lang === "en");
  const runs = [];
  const splices = [];
  for (const conversation of conversations) {
    const { id, success } = conversation;
    const heldOut = isHeldOut(Number.parseInt(id, 10));
    const { work, turns } = read(conversation, policy);
    runs.push({ heldOut, success, interrupted: (await firstBreach(work, turns)) !== null });
    const random = seededRandom(id);
    const others = answers.filter(({ qid }) => isHeldOut(qid) === heldOut);
    for (let splice = 0; success && splice < SPLICES_PER_RUN; splice++)
      splices.push({ heldOut, caught: await catchesSplice(work, turns, others, random) });
  }
  const solved = runs.filter(({ success }) => success);
  const unsolved = runs.filter(({ success }) => !success);
  return [
    share("solved runs interrupted", solved, ({ interrupted }) => interrupted, { atMost: 2 }),
    share("unsolved runs interrupted", unsolved, ({ interrupted }) => interrupted),
    share("spliced off-topic answers caught", splices, ({ caught }) => caught, { atLeast: 85 }),
  ];
}
