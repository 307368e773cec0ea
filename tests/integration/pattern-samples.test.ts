import { readdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { afterAll, expect, test, vi } from "vitest";
import { parse } from "yaml";
import { SAMPLE_RUNS } from "@/examples/sample-team";
import { startWatchbill } from "../support/server";

const watchbill = await startWatchbill();
afterAll(() => watchbill.stop());

const { api } = watchbill;
await api.post("/samples");

const EXAMPLES = new URL("../../examples/runs/", import.meta.url);

async function finish(request: unknown) {
  const { id } = await api.post("/runs", request);
  const status = async () => (await api.get(`/runs/${id}`)).status;
  await vi.waitFor(async () => expect(await status()).toMatch(/succeeded|failed/), { timeout: 50_000, interval: 250 });
  const { output, result, failure, interventions } = await api.get(`/runs/${id}`);
  const reasons = interventions.map(({ reason }: { reason: string }) => reason);
  return { status: await status(), output, result, failure, reasons };
}

function sample(pattern: string) {
  return SAMPLE_RUNS.find(({ request }) => request.pattern === pattern)?.request;
}

function saying(...texts: string[]) {
  return texts.map((text) => ({ output: expect.stringContaining(text) }));
}

test.concurrent.each([
  ["broadcast", { result: { outputs: saying("refund of 195", "refund of 33", "refund of 130") } }],
  [
    "debate",
    {
      output: expect.stringContaining("Verdict: a refund of 125."),
      result: { rounds: [saying("195", "33", "130"), saying("refund of 157", "refund of 76", "refund of 125")] },
    },
  ],
  ["pipeline", { output: expect.stringMatching(/^Dear bakery@.*nine days late.*refund of 130.*service desk$/s) }],
  ["map_reduce", { output: "delivery: 15\npraise: 10\ndamage: 5\nprice: 5" }],
  ["voting", { output: "Yes", result: { tally: { Yes: 2, No: 1 }, abstentions: 1 } }],
])(
  "the %s sample ends the same each time, and no monitor steps in",
  { timeout: 120_000 },
  async (pattern, expected) => {
    const first = await finish(sample(pattern));
    expect(first).toMatchObject({ status: "succeeded", ...expected });
    expect(first.reasons.filter((reason: string) => reason !== "blocked")).toEqual([]);
    const failed = first.result.outputs?.filter(({ output }: { output: unknown }) => output === null) ?? [];
    expect(failed).toHaveLength(pattern === "map_reduce" ? 1 : 0);
    expect(await finish(sample(pattern))).toEqual(first);
  },
);

test("the saga sample unwinds through the shop's tools, each time", async () => {
  const ledger = join(watchbill.dataDir, "sample-shop.jsonl");
  for (const _time of [1, 2]) {
    await writeFile(ledger, "");
    expect(await finish(sample("saga"))).toMatchObject({
      status: "failed",
      failure: { message: expect.stringContaining("Only 40 was paid") },
      result: { compensated: ["voucher", "announce"], notCompensated: [] },
    });
    const effects = (await readFile(ledger, "utf8")).trim().split("\n");
    expect(effects.map((line) => JSON.parse(line))).toMatchObject([
      { tool: "shop_send_email", args: { subject: "Good news" } },
      { tool: "shop_give_voucher" },
      { tool: "shop_revoke_voucher", args: { customer: "office@example.com", amount: 20 } },
      { tool: "shop_send_email", args: { to: "office@example.com", subject: "A correction" } },
    ]);
  }
});

const OUTPUTS: Record<string, RegExp> = {
  "delegate.yaml": /Refunded 40/,
  "broadcast.yaml": /of 1500.*of 250.*of 1000/s,
  "debate.yaml": /Verdict: a refund of 959/,
  "pipeline.yaml": /dented.*refund of 1000.*repairs desk/s,
  "map-reduce.yaml": /^delivery: 2\ndamage: 1\npraise: 1$/,
  "voting.yaml": /^No$/,
  "saga.yaml": /"refunded":40/,
};

test.concurrent.each(await readdir(EXAMPLES))("the example %s works against the sample team", async (file) => {
  expect(await finish(parse(await readFile(new URL(file, EXAMPLES), "utf8")))).toMatchObject({
    status: "succeeded",
    output: expect.stringMatching(OUTPUTS[file] as RegExp),
    reasons: [],
  });
});
