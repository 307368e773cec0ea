import { sessionStateSchema } from "@/server/contract/accounts";
import { countAdmins } from "@/server/store/users";
import { noInput, publicProcedure, router } from "../trpc";

export const sessionRouter = router({
  state: publicProcedure({
    route: "GET /session",
    summary: "Say who is asking, and whether the first admin is still to be made",
    input: noInput,
    output: sessionStateSchema,
  }).query(async ({ ctx: { caller } }) => ({
    needsSetup: (await countAdmins()) === 0,
    user:
      caller && caller.role !== "agent"
        ? { id: caller.id, name: caller.name, email: caller.email, role: caller.role }
        : null,
  })),
});
