import { z } from "zod";
import { policySchema } from "@/server/contract/policy";
import { versionInfoSchema } from "@/server/contract/resources";
import { nameSchema, pageRequestSchema, pageSchema } from "@/server/contract/values";
import { listResources, readResource } from "@/server/store/resource-versions";
import { procedure, router } from "../trpc";

const versionedPolicySchema = policySchema.extend(versionInfoSchema.shape);

export const policiesRouter = router({
  list: procedure({
    permission: "read",
    route: "GET /policies",
    summary: "List policies, by name",
    input: pageRequestSchema,
    output: pageSchema(versionedPolicySchema),
  }).query(({ input }) => listResources("Policy", input)),

  get: procedure({
    permission: "read",
    route: "GET /policies/{name}",
    summary: "Read a policy",
    input: z.strictObject({ name: nameSchema }),
    output: versionedPolicySchema,
  }).query(({ input }) => readResource("Policy", input.name)),
});
