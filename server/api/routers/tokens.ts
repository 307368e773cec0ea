import { z } from "zod";
import { dependentsOfToken } from "@/server/commands/find-dependents";
import { createToken, revokeToken, visibleTokens } from "@/server/commands/manage-tokens";
import { createdTokenSchema, dependentsSchema, newTokenSchema, tokenSchema } from "@/server/contract/accounts";
import { filledTextSchema, pageRequestSchema, pageSchema } from "@/server/contract/values";
import { pageOf } from "../page-of";
import { DONE, doneSchema, procedure, router } from "../trpc";

export const tokensRouter = router({
  list: procedure({
    permission: "read",
    route: "GET /tokens",
    summary: "List your API tokens; an admin sees everyone's",
    input: pageRequestSchema,
    output: pageSchema(tokenSchema),
  }).query(async ({ input, ctx }) => pageOf(await visibleTokens(ctx.caller), input)),

  create: procedure({
    permission: "read",
    route: "POST /tokens",
    summary: "Make an API token that may do no more than you",
    input: newTokenSchema,
    output: createdTokenSchema,
  }).mutation(({ input, ctx }) => createToken(input, ctx.caller)),

  dependents: procedure({
    permission: "read",
    route: "GET /tokens/{id}/dependents",
    summary: "List what revoking a token would end, and what would stay",
    input: z.strictObject({ id: filledTextSchema(100) }),
    output: dependentsSchema,
  }).query(async ({ input, ctx }) => ({ dependents: await dependentsOfToken(input.id, ctx.caller) })),

  revoke: procedure({
    permission: "read",
    route: "DELETE /tokens/{id}",
    summary: "Revoke one of your API tokens, and those made with it; an admin may revoke anyone's",
    input: z.strictObject({ id: filledTextSchema(100) }),
    output: doneSchema,
  }).mutation(async ({ input, ctx }) => {
    await revokeToken(input.id, ctx.caller);
    return DONE;
  }),
});
