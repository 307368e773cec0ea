import { z } from "zod";
import { readMatrix } from "@/server/commands/read-matrix";
import { readMeasurements, testAgent } from "@/server/commands/test-agent";
import { capabilityNameSchema } from "@/server/contract/agent";
import { measurementsSchema } from "@/server/contract/agent-tests";
import { matrixSchema } from "@/server/contract/capabilities";
import { nameSchema } from "@/server/contract/values";
import { noInput, procedure, router } from "../trpc";

export const capabilitiesRouter = router({
  matrix: procedure({
    permission: "read",
    route: "GET /capabilities",
    summary: "List every capability with its holders, their trust and coverage, and its gaps",
    input: noInput,
    output: matrixSchema,
  }).query(readMatrix),

  results: procedure({
    permission: "read",
    route: "GET /agents/{name}/tests",
    summary: "Read the latest results of an agent's test tasks",
    input: z.strictObject({ name: nameSchema }),
    output: measurementsSchema,
  }).query(async ({ input }) => ({ items: await readMeasurements(input.name) })),

  test: procedure({
    permission: "operate",
    route: "POST /agents/{name}/tests",
    summary: "Start a run for each of an agent's test tasks. Approved calls really run",
    input: z.strictObject({
      name: nameSchema,
      capability: capabilityNameSchema.optional(),
      thresholds: nameSchema.optional(),
    }),
    output: measurementsSchema,
  }).mutation(async ({ input, ctx }) => ({ items: await testAgent(input, ctx.caller.actor) })),
});
