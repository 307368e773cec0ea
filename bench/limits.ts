import { OVERSIZED, postText, SMALL_HEAP } from "@/tests/support/oversized";
import { withBenchServer } from "./support/bench-server";
import { describeMachine } from "./support/sampling";

const REPEATS = 5;

console.log(describeMachine());
await withBenchServer(async (server) => {
  const rows: Record<string, object> = {};
  for (const [name, path, bodyOf, refusal] of OVERSIZED) {
    const body = bodyOf();
    const times: number[] = [];
    for (let repeat = 0; repeat < REPEATS; repeat++) {
      const began = performance.now();
      const answer = await postText(server, path, body);
      times.push(Math.round(performance.now() - began));
      if (!refusal.test(answer)) throw new Error(`${name} got: ${answer}`);
    }
    times.sort((a, b) => a - b);
    rows[name] = { "median ms": times[Math.floor(REPEATS / 2)], "slowest ms": times.at(-1) };
  }
  console.log(`From sending a request to its refusal, ${REPEATS} times each, with ${SMALL_HEAP.NODE_OPTIONS}:`);
  console.table(rows);
}, SMALL_HEAP);
