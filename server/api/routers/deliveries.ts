import { z } from "zod";
import { resendDelivery } from "@/server/commands/resend-delivery";
import { deliveryFilterSchema, deliverySchema } from "@/server/contract/deliveries";
import { idSchema, pageSchema } from "@/server/contract/values";
import { listDeliveries, readDelivery } from "@/server/store/read-deliveries";
import { procedure, router } from "../trpc";

export const deliveriesRouter = router({
  list: procedure({
    permission: "read",
    route: "GET /deliveries",
    summary: "List notifications with their attempts, newest first",
    input: deliveryFilterSchema,
    output: pageSchema(deliverySchema),
  }).query(({ input }) => listDeliveries(input)),

  get: procedure({
    permission: "read",
    route: "GET /deliveries/{id}",
    summary: "Read a notification and its attempts",
    input: z.strictObject({ id: idSchema }),
    output: deliverySchema,
  }).query(({ input }) => readDelivery(input.id)),

  resend: procedure({
    permission: "configure",
    route: "POST /deliveries/{id}/resend",
    summary: "Send a notification again, now",
    input: z.strictObject({ id: idSchema }),
    output: deliverySchema,
  }).mutation(({ input }) => resendDelivery(input.id)),
});
