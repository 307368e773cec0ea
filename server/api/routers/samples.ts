import { z } from "zod";
import { SAMPLE_RUNS } from "@/examples/sample-team";
import { areSamplesLoaded, loadSamples, removeSamples } from "@/server/commands/manage-samples";
import { resourceKeySchema } from "@/server/contract/apply";
import { DONE, doneSchema, noInput, procedure, router } from "../trpc";

const sampleRunsSchema = z.array(z.looseObject({})) as unknown as z.ZodType<typeof SAMPLE_RUNS>;

export const samplesRouter = router({
  status: procedure({
    permission: "read",
    route: "GET /samples",
    summary: "Say whether the scripted sample team is loaded, and what to ask of it",
    input: noInput,
    output: z.object({ loaded: z.boolean(), runs: sampleRunsSchema }),
  }).query(async () => ({ loaded: await areSamplesLoaded(), runs: SAMPLE_RUNS })),

  load: procedure({
    permission: "configure",
    route: "POST /samples",
    summary: "Load the scripted sample team",
    input: noInput,
    output: doneSchema,
  }).mutation(async ({ ctx }) => {
    await loadSamples(ctx.caller.actor);
    return DONE;
  }),

  remove: procedure({
    permission: "configure",
    route: "DELETE /samples",
    summary: "Remove the sample team, except what you have edited or use",
    input: noInput,
    output: z.object({ removed: z.array(resourceKeySchema), kept: z.array(resourceKeySchema) }),
  }).mutation(({ ctx }) => removeSamples(ctx.caller.actor)),
});
