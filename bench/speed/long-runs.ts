import { compare } from "../support/side-by-side";
import { race } from "./race";

const { watchbill, baseline, langgraph } = await race({
  peers: [{ name: "langgraph", module: "../peers/agent.ts" }],
  // With the model's sentence and the call, a turn adds about 2 kB.
  long: { turns: 40, resultBytes: 1800 },
  rounds: 5,
  warmUp: { count: 16, atOnce: 8 },
  alone: { count: 1, atOnce: 1 },
  crowd: { count: 8, atOnce: 8 },
});

if (watchbill && baseline) compare("runs/s against the baseline", [watchbill.rates, baseline.rates]);
if (watchbill && langgraph) compare("runs/s against the agent", [watchbill.rates, langgraph.rates], { atLeast: 2 });
