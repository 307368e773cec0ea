import { z } from "zod";
import { createUser, removeUser, setUserRole } from "@/server/commands/manage-users";
import { roleSchema } from "@/server/contract/access";
import { newUserSchema, userSchema } from "@/server/contract/accounts";
import { idSchema, pageRequestSchema, pageSchema } from "@/server/contract/values";
import { listUsers } from "@/server/store/users";
import { pageOf } from "../page-of";
import { DONE, doneSchema, procedure, router } from "../trpc";

export const usersRouter = router({
  list: procedure({
    permission: "configure",
    route: "GET /users",
    summary: "List users",
    input: pageRequestSchema,
    output: pageSchema(userSchema),
  }).query(async ({ input }) => pageOf(await listUsers(), input)),

  create: procedure({
    permission: "configure",
    route: "POST /users",
    summary: "Add a user",
    input: newUserSchema,
    output: userSchema,
  }).mutation(({ input, ctx }) => createUser(input, ctx.caller.actor)),

  setRole: procedure({
    permission: "configure",
    route: "PUT /users/{id}/role",
    summary: "Change a user's role",
    input: z.strictObject({ id: idSchema, role: roleSchema }),
    output: userSchema,
  }).mutation(({ input, ctx }) => setUserRole(input.id, input.role, ctx.caller.actor)),

  remove: procedure({
    permission: "configure",
    route: "DELETE /users/{id}",
    summary: "Remove a user, with their sessions and tokens",
    input: z.strictObject({ id: idSchema }),
    output: doneSchema,
  }).mutation(async ({ input, ctx }) => {
    await removeUser(input.id, ctx.caller.actor);
    return DONE;
  }),
});
