import { z } from "zod";
import { reasonSchema } from "./outcomes";
import { reportScopeSchema } from "./reports";
import { RUN_STATUSES } from "./runs";
import { textSchema } from "./values";

/** A report's scope is also a filter, so that a figure can link to the runs behind it. */
export const runFilterSchema = reportScopeSchema.omit({ runId: true }).extend({
  status: z.enum([...RUN_STATUSES, "unfinished"]).optional(),
  intervention: reasonSchema.optional(),
  /** Of the run, or of any of its delegations. Beside `status: "failed"`, of the run alone. */
  failure: reasonSchema.optional(),
  search: textSchema(200).optional(),
});
export type RunFilter = z.infer<typeof runFilterSchema>;
