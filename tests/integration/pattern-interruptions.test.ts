import { expect, test } from "vitest";
import { useStage } from "../support/stage";

const stage = useStage();

/** In each, `quick` has answered by the time that `slow` is at work. */
const PATTERNS = {
  delegate: (_, slow) => ({ agent: slow }),
  broadcast: (quick, slow) => ({ agents: [quick, slow] }),
  debate: (quick, slow) => ({ agents: [quick, quick], rounds: 1, judge: { agent: slow } }),
  pipeline: (quick, slow) => ({ steps: [{ agent: quick }, { agent: slow }] }),
  map_reduce: (quick, slow) => ({ items: [1, 2, 3], map: { agent: quick }, reduce: { agent: slow } }),
  voting: (quick, slow) => ({ agents: [quick, slow] }),
  saga: (quick, slow) => ({ steps: [quick, slow].map((agent) => ({ name: agent, action: { agent } })) }),
};

async function inTheMiddle(pattern: string) {
  const answers = [{ hang: true }, "yes"];
  const [quick, slow] = [await stage.agent(() => "yes"), await stage.agent(() => answers.shift())];
  const id = await stage.start({ pattern, ...PATTERNS[pattern](quick, slow) });
  await stage.until(() => stage.model.requests(slow)).toHaveLength(1);
  await stage.until(async () => (await stage.run(id)).delegations.filter(({ outcome }) => !outcome)).toHaveLength(1);
  return { id, quick, slow, asked: stage.model.requests(quick).length };
}

test.each(Object.keys(PATTERNS))("cancelling a %s closes its request and keeps what was done", async (pattern) => {
  const { id, slow } = await inTheMiddle(pattern);
  const { body } = await stage.signal(id, { type: "cancel" });
  expect(body.status).toBe("cancelled");
  await stage.until(() => stage.model.requests(slow)[0].closed).toBe(true);
  const kept = { delegate: /^null$/, saga: /"notCompensated":\["agent/ }[pattern] ?? /"output":"yes"/;
  expect(JSON.stringify(body.result)).toMatch(kept);
});

test("after a crash in the middle, every pattern finishes without repeating a finished step", async () => {
  const runs = [];
  for (const pattern of Object.keys(PATTERNS)) runs.push(await inTheMiddle(pattern));
  await stage.server.kill();
  await stage.server.restart();
  for (const { id, quick, asked } of runs) {
    const { pattern } = await stage.reaches(id, "succeeded");
    expect(stage.model.requests(quick), pattern).toHaveLength(asked);
    expect(await stage.logged(id, "delegation.recovered"), pattern).toHaveLength(1);
  }
});
