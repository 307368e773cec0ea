import { z } from "zod";
import { runRequestSchema } from "@/server/contract/run-request";
import { runTemplateSchema, templateNameSchema } from "@/server/contract/templates";
import { pageRequestSchema, pageSchema } from "@/server/contract/values";
import { deleteTemplate, listTemplates, readTemplate, saveTemplate } from "@/server/store/run-templates";
import { DONE, doneSchema, procedure, router } from "../trpc";

const named = z.strictObject({ name: templateNameSchema });

const reusableRequestSchema = runRequestSchema.refine(({ idempotencyKey }) => idempotencyKey === undefined, {
  path: ["idempotencyKey"],
  error: "would let the template start only one run",
});

export const templatesRouter = router({
  list: procedure({
    permission: "read",
    route: "GET /templates",
    summary: "List saved runs, by name",
    input: pageRequestSchema,
    output: pageSchema(runTemplateSchema),
  }).query(({ input }) => listTemplates(input)),

  get: procedure({
    permission: "read",
    route: "GET /templates/{name}",
    summary: "Read a saved run",
    input: named,
    output: runTemplateSchema,
  }).query(({ input }) => readTemplate(input.name)),

  save: procedure({
    permission: "operate",
    route: "PUT /templates/{name}",
    summary: "Save a run request under a name",
    input: named.extend({ request: reusableRequestSchema }),
    output: runTemplateSchema,
  }).mutation(({ input, ctx }) => saveTemplate(input.name, input.request, ctx.caller.actor)),

  remove: procedure({
    permission: "operate",
    route: "DELETE /templates/{name}",
    summary: "Delete a saved run",
    input: named,
    output: doneSchema,
  }).mutation(async ({ input }) => {
    await deleteTemplate(input.name);
    return DONE;
  }),
});
