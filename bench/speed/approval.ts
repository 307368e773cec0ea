import type { Run } from "@/server/contract/runs";
import { withBenchServer } from "../support/bench-server";
import { jsonClient } from "../support/json-client";
import { sample, spreadOf } from "../support/sampling";
import { connectViewer } from "../support/viewer";
import { deskResources } from "./desk";
import { startFarSide } from "./far-side";
import { TASK } from "./workload";

const WARM_UP = 50;
const SAMPLES = 200;
const TARGET_MS = 50;

const far = await startFarSide();
let calledAt = 0;
far.tools.script("refund", () => {
  calledAt = performance.now();
  return {};
});

const times = await withBenchServer(async ({ url, token }) => {
  const send = jsonClient(url, token);
  await send("POST", "/apply", deskResources(far, { limit: 0 }));
  const viewer = connectViewer(url, token);
  return sample(WARM_UP + SAMPLES, 1, async () => {
    const { id } = await send<Run>("POST", "/runs", { task: TASK, capability: "refunds" });
    const { data } = await viewer.until(id, "escalation.opened");
    const decidedAt = performance.now();
    await send("POST", `/escalations/${data.escalationId}/decision`, { decision: "approve" });
    await viewer.until(id, "run.succeeded");
    if (calledAt < decidedAt) throw new Error("The tool was not called after its approval.");
    return calledAt - decidedAt;
  }).finally(() => viewer.socket.close());
}).finally(far.close);

const { p50, p99 } = spreadOf(times.slice(WARM_UP));
console.log(
  `approval to tool start: p50 ${p50.toFixed(1)} ms, p99 ${p99.toFixed(1)} ms (target: p50 under ${TARGET_MS})`,
);
process.exitCode = p50 < TARGET_MS ? 0 : 1;
