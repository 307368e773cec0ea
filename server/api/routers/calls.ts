import { callSearchSchema, sentCallSchema } from "@/server/contract/call-search";
import { pageSchema } from "@/server/contract/values";
import { searchCalls } from "@/server/store/search-calls";
import { procedure, router } from "../trpc";

export const callsRouter = router({
  search: procedure({
    permission: "read",
    route: "GET /calls",
    summary: "Search the calls that were sent to tools, newest first",
    input: callSearchSchema,
    output: pageSchema(sentCallSchema),
  }).query(({ input }) => searchCalls(input)),
});
