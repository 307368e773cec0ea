import { z } from "zod";
import { measureDrift } from "@/server/commands/measure-drift";
import { LIMITS } from "@/server/contract/limits";
import { nameSchema, textSchema } from "@/server/contract/values";
import { procedure, router } from "../trpc";

export const scoresRouter = router({
  // A mutation only so that it travels by POST.
  drift: procedure({
    permission: "read",
    route: "POST /scores/drift",
    summary: "Score how far an output has drifted from its task",
    input: z.strictObject({
      instructions: textSchema(LIMITS.instructionsChars).default(""),
      task: textSchema(LIMITS.taskChars),
      output: textSchema(LIMITS.replyChars),
      thresholds: nameSchema.default("default"),
    }),
    output: z.object({ drift: z.number().nullable(), warning: z.string().nullable() }),
  }).mutation(({ input }) => measureDrift(input)),
});
