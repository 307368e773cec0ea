import { z } from "zod";
import { escalationKindSchema } from "./escalations";
import { idSchema, nameSchema, pageRequestSchema, timeSchema } from "./values";

const deliveryTypeSchema = z.enum(["opened", "reminder", "test"]);
export type DeliveryType = z.infer<typeof deliveryTypeSchema>;

export const deliveryStatusSchema = z.enum(["queued", "sending", "retrying", "delivered", "failed", "skipped"]);
export type DeliveryStatus = z.infer<typeof deliveryStatusSchema>;

export const attemptSchema = z.object({
  at: timeSchema,
  /** Null when the server stopped during it. */
  ms: z.number().nullable(),
  ok: z.boolean(),
  message: z.string(),
});
export type Attempt = z.infer<typeof attemptSchema>;

export const deliverySchema = z.object({
  /** Also the `webhook-id`. */
  id: z.string(),
  notifier: z.string(),
  type: deliveryTypeSchema,
  status: deliveryStatusSchema,
  /** Why it was skipped. */
  note: z.string().nullable(),
  /** Null for a test. */
  escalation: z
    .object({ id: z.string(), runId: z.string(), kind: escalationKindSchema, reason: z.string(), open: z.boolean() })
    .nullable(),
  attempts: z.array(attemptSchema),
  nextAttemptAt: timeSchema.nullable(),
  createdAt: timeSchema,
});
export type Delivery = z.infer<typeof deliverySchema>;

export const deliveryFilterSchema = pageRequestSchema.extend({
  notifier: nameSchema.optional(),
  status: deliveryStatusSchema.optional(),
  escalationId: idSchema.optional(),
});
export type DeliveryFilter = z.infer<typeof deliveryFilterSchema>;
