import { z } from "zod";
import { awaitGate } from "@/server/commands/await-gate";
import { askGate, claimCall, closeGateSession, reportResult } from "@/server/commands/use-gate";
import {
  gateAnswerSchema,
  gateClaimSchema,
  gateCloseSchema,
  gateRequestSchema,
  gateResultSchema,
  gateWaitSchema,
} from "@/server/contract/gate";
import { LIMITS } from "@/server/contract/limits";
import { idSchema } from "@/server/contract/values";
import { keyOfCaller } from "../auth/callers";
import { Quota } from "../traffic/quota";
import { DONE, doneSchema, procedure, router } from "../trpc";

const waits = new Quota(LIMITS.gateWaitsPerCaller, `One token may wait on ${LIMITS.gateWaitsPerCaller} calls at once.`);

export const gateRouter = router({
  ask: procedure({
    permission: "gate",
    route: "POST /gate",
    summary: "Ask whether a tool call may run",
    input: gateRequestSchema,
    output: gateAnswerSchema,
  }).mutation(({ input, ctx }) => askGate(input, ctx.caller)),

  close: procedure({
    permission: "gate",
    route: "POST /gate/close",
    summary: "End a session's run",
    input: gateCloseSchema,
    output: doneSchema.extend({ runId: z.string().nullable() }),
  }).mutation(async ({ input, ctx }) => ({ ...DONE, runId: await closeGateSession(input, ctx.caller) })),

  wait: procedure({
    permission: "gate",
    route: "GET /gate/{id}",
    summary: "Read where a call stands, waiting up to `waitSeconds` for a decision",
    input: z.strictObject({ id: idSchema, waitSeconds: gateWaitSchema }),
    output: gateAnswerSchema,
  }).query(({ input, ctx }) =>
    waits.lend(keyOfCaller(ctx.caller), (take) => {
      if (input.waitSeconds > 0) take(1);
      return awaitGate(input.id, input.waitSeconds, ctx.caller);
    }),
  ),

  claim: procedure({
    permission: "gate",
    route: "POST /gate/{id}/claim",
    summary: "Take the right to run an approved call. A 409 says where the call stands",
    input: gateClaimSchema.extend({ id: idSchema }),
    output: gateAnswerSchema,
  }).mutation(({ input, ctx }) => claimCall(input.id, input.claimKey, ctx.caller)),

  result: procedure({
    permission: "gate",
    route: "POST /gate/{id}/result",
    summary: "Report how a call went",
    input: gateResultSchema.extend({ id: idSchema }),
    output: gateAnswerSchema,
  }).mutation(({ input: { id, ...result }, ctx }) => reportResult(id, result, ctx.caller)),
});
