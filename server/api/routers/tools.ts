import { z } from "zod";
import { discoverTools } from "@/server/commands/discover-tools";
import { mcpConnectorSchema, mcpListingSchema } from "@/server/contract/mcp";
import { versionInfoSchema } from "@/server/contract/resources";
import { toolSchema } from "@/server/contract/tool";
import { nameSchema, pageRequestSchema, pageSchema } from "@/server/contract/values";
import { listResources, readResource } from "@/server/store/resource-versions";
import { procedure, router } from "../trpc";

const versionedToolSchema = toolSchema.extend(versionInfoSchema.shape);

export const toolsRouter = router({
  list: procedure({
    permission: "read",
    route: "GET /tools",
    summary: "List tools, by name",
    input: pageRequestSchema,
    output: pageSchema(versionedToolSchema),
  }).query(({ input }) => listResources("Tool", input)),

  get: procedure({
    permission: "read",
    route: "GET /tools/{name}",
    summary: "Read a tool",
    input: z.strictObject({ name: nameSchema }),
    output: versionedToolSchema,
  }).query(({ input }) => readResource("Tool", input.name)),

  discover: procedure({
    permission: "configure",
    route: "POST /tools/discover",
    summary: "List the tools of an MCP server, saved or not",
    input: z.strictObject({ connector: mcpConnectorSchema }),
    output: mcpListingSchema,
  }).mutation(({ input }) => discoverTools(input.connector)),
});
