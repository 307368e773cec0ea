import { z } from "zod";
import { testNotifier } from "@/server/commands/test-notifier";
import { attemptSchema } from "@/server/contract/deliveries";
import { environmentWebhookSchema, notifierConnectorSchema } from "@/server/contract/notifier";
import { nameSchema } from "@/server/contract/values";
import { environmentWebhook } from "@/server/engine/notify/receivers";
import { noInput, procedure, router } from "../trpc";

export const notifiersRouter = router({
  environment: procedure({
    permission: "read",
    route: "GET /notifiers/environment",
    summary: "Say whether SUPERVISOR_ESCALATION_WEBHOOK is set, and to which host",
    input: noInput,
    output: z.object({ webhook: environmentWebhookSchema.nullable() }),
  }).query(() => ({ webhook: environmentWebhook() })),

  test: procedure({
    permission: "configure",
    route: "POST /notifiers/test",
    summary: "Send a test to a notifier, or to settings that are not saved",
    input: z.strictObject({ name: nameSchema.optional(), connector: notifierConnectorSchema.optional() }),
    output: attemptSchema,
  }).mutation(({ input }) => testNotifier(input)),
});
