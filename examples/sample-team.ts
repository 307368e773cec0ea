import { z } from "zod";
import { SAMPLE_ORIGIN } from "@/server/connectors/http/sample-address";
import { type Resource, resourceSchema } from "@/server/contract/resources";
import { accountClerk } from "./agents/account-clerk";
import { refundClerk } from "./agents/refund-clerk";
import type { SampleRun } from "./agents/script";
import { SCRIPTS } from "./agents/scripts";
import { PATTERN_RUNS } from "./patterns/runs";
import { REHEARSAL_RUNS } from "./rehearsals/runs";
import { SAMPLE_THRESHOLDS } from "./sample-thresholds";
import { SHOP_POLICY } from "./shop/policy";
import { SHOP_TOOLS } from "./shop/tools";

export function sampleResources(): Resource[] {
  const tools = SHOP_TOOLS.map(({ name, description, effect, input }) => {
    const { $schema: _dialect, ...inputSchema } = z.toJSONSchema(input);
    const connector = { type: "http", url: `${SAMPLE_ORIGIN}/shop/${name}` };
    return { kind: "Tool", name, description, effect, inputSchema, connector };
  });
  const agents = SCRIPTS.map(({ agent }) => {
    const connector = { type: "openai", baseUrl: `${SAMPLE_ORIGIN}/v1`, model: agent.name };
    return { kind: "Agent", ...agent, scripted: true, connector };
  });
  return [...tools, ...agents, SHOP_POLICY, SAMPLE_THRESHOLDS].map((resource) => resourceSchema.parse(resource));
}

const SHOP_RUNS: SampleRun[] = [
  {
    title: "A refund that needs you",
    description: "The clerk proposes 5000 and policy holds it. Cut it to 800, and the email follows suit.",
    request: { task: "Refund order 1042", agent: refundClerk.agent.name },
  },
  {
    title: "A refund within the limit",
    description: "Policy approves a refund of 40, and nobody is asked.",
    request: { task: "Refund order 1043", agent: refundClerk.agent.name },
  },
  {
    title: "A proposal sent back",
    description: "Policy tells the clerk that its voucher is too generous, and it tries a smaller one.",
    request: { task: "Give a voucher for the late delivery of order 1044", agent: accountClerk.agent.name },
  },
  {
    title: "A call that is blocked",
    description: "The clerk tries to delete a customer. Policy blocks the call, and the run fails.",
    request: { task: "Delete the customer record behind order 1045", agent: accountClerk.agent.name },
  },
];

const GROUPS = { "Policy and approval": SHOP_RUNS, Supervision: REHEARSAL_RUNS, Patterns: PATTERN_RUNS };

export const SAMPLE_RUNS: (SampleRun & { group: string })[] = Object.entries(GROUPS).flatMap(([group, runs]) =>
  runs.map((run) => ({ ...run, group, request: { ...run.request, thresholds: SAMPLE_THRESHOLDS.name } })),
);
