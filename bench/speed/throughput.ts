import { compare } from "../support/side-by-side";
import { race } from "./race";

const {
  watchbill,
  baseline,
  langgraph,
  "langgraph-supervisor": supervisor,
} = await race({
  peers: [
    { name: "floor", module: "./floor.ts" },
    { name: "langgraph", module: "../peers/agent.ts" },
    { name: "langgraph-supervisor", module: "../peers/supervisor.ts", modelCalls: 4 },
  ],
  rounds: 5,
  warmUp: { count: 320, atOnce: 32 },
  alone: { count: 30, atOnce: 1 },
  crowd: { count: 192, atOnce: 32 },
});

if (watchbill && baseline) compare("runs/s against the baseline", [watchbill.rates, baseline.rates], { atLeast: 0.8 });
if (watchbill && langgraph && supervisor) {
  compare("runs/s against the agent", [watchbill.rates, langgraph.rates], { atLeast: 1 });
  compare("runs/s against the supervisor", [watchbill.rates, supervisor.rates], { atLeast: 3 });
  compare("time alone against the supervisor", [watchbill.ms, supervisor.ms], { atMost: 0.5 });
}
