import { z } from "zod";
import { testAgentConnection } from "@/server/commands/test-agent-connection";
import { agentSchema } from "@/server/contract/agent";
import { agentConnectorSchema, connectionReportSchema } from "@/server/contract/connections";
import { versionInfoSchema } from "@/server/contract/resources";
import { nameSchema, pageRequestSchema, pageSchema } from "@/server/contract/values";
import { listResources, readResource } from "@/server/store/resource-versions";
import { procedure, router } from "../trpc";

const versionedAgentSchema = agentSchema.extend(versionInfoSchema.shape);

export const agentsRouter = router({
  list: procedure({
    permission: "read",
    route: "GET /agents",
    summary: "List agents, by name",
    input: pageRequestSchema,
    output: pageSchema(versionedAgentSchema),
  }).query(({ input }) => listResources("Agent", input)),

  get: procedure({
    permission: "read",
    route: "GET /agents/{name}",
    summary: "Read an agent",
    input: z.strictObject({ name: nameSchema }),
    output: versionedAgentSchema,
  }).query(({ input }) => readResource("Agent", input.name)),

  testConnection: procedure({
    permission: "configure",
    route: "POST /agents/test-connection",
    summary: "Try connector settings, saved or not",
    input: z.strictObject({ connector: agentConnectorSchema }),
    output: connectionReportSchema,
  }).mutation(({ input }) => testAgentConnection(input.connector)),
});
