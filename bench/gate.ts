import type { CreatedToken } from "@/server/contract/accounts";
import type { GateAnswer } from "@/server/contract/gate";
import { withBenchServer } from "./support/bench-server";
import { HUNDRED_RULES, refundArgs } from "./support/hundred-rules";
import { jsonClient } from "./support/json-client";
import { describeMachine, spreadOf } from "./support/sampling";

const WARM_UP = 1000;
const SAMPLES = 2000;
const CALLS_PER_SESSION = 10;
const TARGET_MS = 10;

const connector = { type: "external" };
// A session has no `team` label and starts at a trust of 0.5. Left as they are, these rules would escalate every call.
const rules = [
  { name: "otherwise", tool: "refund", decision: "approve" },
  ...HUNDRED_RULES.slice(1).map((rule) => ({
    ...rule,
    when: rule.when?.replace("labels.team", "labels.session").replace("trust < 0.", "trust < 0.0"),
  })),
];

type Sample = { ms: number; decision: GateAnswer["decision"]; opens: boolean };

const samples = await withBenchServer(async ({ api, url }) => {
  await api.post("/apply", {
    resources: [
      { kind: "Tool", name: "refund", connector },
      { kind: "Agent", name: "clerk", connector, tools: ["refund"], scopes: ["refunds"] },
      { kind: "Policy", name: "bench", rules },
    ],
  });
  const { token } = await api.post<CreatedToken>("/tokens", { name: "bench", agent: "clerk" });
  const send = jsonClient(url, token);
  const taken: Sample[] = [];
  for (let n = 0; n < WARM_UP + SAMPLES; n++) {
    const session = `session-${Math.floor(n / CALLS_PER_SESSION)}`;
    const began = performance.now();
    const { decision } = await send<GateAnswer>("POST", "/gate", {
      session,
      callId: `${n}`,
      tool: "refund",
      args: refundArgs(n),
    });
    taken.push({ ms: performance.now() - began, decision, opens: n % CALLS_PER_SESSION === 0 });
  }
  return taken.slice(WARM_UP);
});

const groups: Record<string, Sample[]> = {
  "all calls": samples,
  approved: samples.filter(({ decision }) => decision === "approve"),
  escalated: samples.filter(({ decision }) => decision === "escalate"),
  blocked: samples.filter(({ decision }) => decision === "block"),
  "opening a session": samples.filter(({ opens }) => opens),
};
console.log(describeMachine());
console.log(`POST /gate with ${rules.length} rules (target: p50 of all calls under ${TARGET_MS} ms)`);
for (const [name, group] of Object.entries(groups)) {
  const { p50, p99 } = spreadOf(group.map(({ ms }) => ms));
  console.log(`${name}: ${group.length}, p50 ${p50.toFixed(1)} ms, p99 ${p99.toFixed(1)} ms`);
}
process.exitCode = spreadOf(samples.map(({ ms }) => ms)).p50 < TARGET_MS ? 0 : 1;
