import { z } from "zod";
import { exportAudit } from "@/server/commands/export-audit";
import { findLeak, redactRun } from "@/server/commands/redact-run";
import { verifyAudit } from "@/server/commands/verify-audit";
import {
  auditEntrySchema,
  auditExportSchema,
  auditFilterSchema,
  headSchema,
  verificationSchema,
} from "@/server/contract/audit";
import { leakSchema, placesSchema, redactionSchema } from "@/server/contract/redaction";
import { pageRequestSchema, pageSchema } from "@/server/contract/values";
import { listAudit } from "@/server/store/audit/read";
import { Download, downloadSchema } from "../http/download";
import { procedure, router } from "../trpc";

const MEDIA_TYPES = { jsonl: "application/x-ndjson", csv: "text/csv" };

export const auditRouter = router({
  list: procedure({
    permission: "configure",
    route: "GET /audit",
    summary: "List audit entries, newest first",
    input: pageRequestSchema.extend(auditFilterSchema.shape),
    output: pageSchema(auditEntrySchema),
  }).query(({ input }) => listAudit(input)),

  verify: procedure({
    permission: "configure",
    route: "GET /audit/verify",
    summary: "Check the whole audit log, and that it still holds a head noted earlier",
    input: z.strictObject({ head: headSchema.optional() }),
    output: verificationSchema,
  }).query(({ input }) => verifyAudit(input.head)),

  export: procedure({
    permission: "configure",
    route: "GET /audit/export",
    summary: "Download the audit log as JSON Lines or CSV",
    input: auditExportSchema,
    output: downloadSchema,
    downloads: Object.values(MEDIA_TYPES),
  }).query(({ input }) => {
    const fileName = `watchbill-audit-${new Date().toISOString().slice(0, 10)}.${input.format}`;
    return new Download(fileName, MEDIA_TYPES[input.format], (send) => exportAudit(input, send));
  }),

  // A POST, so that the text is never part of an address.
  findLeak: procedure({
    permission: "configure",
    route: "POST /runs/{id}/redaction/preview",
    summary: "Count the places in an ended run that hold a text",
    input: leakSchema,
    output: placesSchema,
  }).mutation(({ input }) => findLeak(input.id, input.text)),

  redact: procedure({
    permission: "configure",
    route: "POST /runs/{id}/redaction",
    summary: "Replace a leaked text everywhere in an ended run, for good",
    input: redactionSchema,
    output: placesSchema,
  }).mutation(({ input, ctx }) => redactRun(input, ctx.caller.actor)),
});
