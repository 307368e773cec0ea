import { withPostgres } from "../support/bench-postgres";
import { type Checkout, checkouts, withBenchServer } from "../support/bench-server";
import { startCountingRelay } from "../support/counting-relay";
import { describeMachine, spreadOf } from "../support/sampling";
import { compare } from "../support/side-by-side";
import { startFarSide } from "./far-side";
import { prepare } from "./watchbill";
import { ANSWER } from "./workload";

const [SHORT, LONG] = [10, 100];
const RESULT_BYTES = 20_000;
const ROUNDS = 3;

/** The bytes that Postgres sends the server during one run, for each of these numbers of turns. */
async function bytesRead({ name, root }: Checkout, databaseUrl: string, lengths: number[]): Promise<number[]> {
  const relay = await startCountingRelay(databaseUrl);
  async function measure(serverUrl: string, token: string, turns: number): Promise<number> {
    const long = { turns, resultBytes: RESULT_BYTES };
    const far = await startFarSide(long);
    try {
      const runOnce = await prepare({ ...far, serverUrl, token, long });
      const before = relay.bytesRead();
      const answer = await far.expectCalls(name, { model: turns, tools: turns - 1 }, runOnce);
      if (answer !== ANSWER) throw new Error(`${name} answered: ${answer}`);
      return relay.bytesRead() - before;
    } finally {
      await far.close();
    }
  }
  return withBenchServer(
    async ({ url, token }) => {
      const figures: number[] = [];
      for (const turns of lengths) figures.push(await measure(url, token, turns));
      return figures;
    },
    { DATABASE_URL: relay.url },
    root,
  ).finally(relay.close);
}

console.log(describeMachine());
for (const checkout of checkouts()) {
  // The first run also opens connections, and would make a short run look dearer than it is. The short runs all come
  // before the long ones, so that none is charged for what the server reads after a long one has ended.
  const lengths = [SHORT, ...Array(ROUNDS).fill(SHORT), ...Array(ROUNDS).fill(LONG)];
  const figures = await withPostgres((databaseUrl) => bytesRead(checkout, databaseUrl, lengths));
  const [short, long] = [figures.slice(1, -ROUNDS), figures.slice(-ROUNDS)];
  const kilobytes = (bytes: number[]): string => `${Math.round(spreadOf(bytes).p50 / 1000)} kB`;
  console.log(`${checkout.name}: ${kilobytes(short)} read for ${SHORT} turns, ${kilobytes(long)} for ${LONG}`);
  compare(`${checkout.name}, growth`, [long, short], checkout.name === "watchbill" ? { atMost: 15 } : undefined);
}
// The viewers' sockets would go on trying to reconnect.
process.exit();
