import type { Actor } from "@/server/contract/access";
import { WatchbillError } from "@/server/contract/errors";
import type { RunRequest } from "@/server/contract/run-request";
import type { RunTemplate } from "@/server/contract/templates";
import type { Page, PageRequest } from "@/server/contract/values";
import { db } from "./database";
import type { Prisma, RunTemplate as Row } from "./generated/client";
import { toPage } from "./paging";

function toTemplate(row: Row): RunTemplate {
  return { ...row, updatedAt: row.updatedAt.toISOString() } as RunTemplate;
}

function noSuchTemplate(name: string): WatchbillError {
  return new WatchbillError("NOT_FOUND", `There is no template "${name}".`);
}

export async function saveTemplate(name: string, request: RunRequest, updatedBy: Actor): Promise<RunTemplate> {
  const fields = { request: request as Prisma.InputJsonObject, updatedBy };
  return toTemplate(await db().runTemplate.upsert({ where: { name }, create: { name, ...fields }, update: fields }));
}

export async function readTemplate(name: string): Promise<RunTemplate> {
  const row = await db().runTemplate.findUnique({ where: { name } });
  if (!row) throw noSuchTemplate(name);
  return toTemplate(row);
}

export async function listTemplates({ limit, cursor }: PageRequest): Promise<Page<RunTemplate>> {
  const rows = await db().runTemplate.findMany({
    where: { name: { gt: cursor ?? "" } },
    orderBy: { name: "asc" },
    take: limit + 1,
  });
  return toPage(rows.map(toTemplate), limit, ({ name }) => name);
}

export async function deleteTemplate(name: string): Promise<void> {
  const { count } = await db().runTemplate.deleteMany({ where: { name } });
  if (count === 0) throw noSuchTemplate(name);
}
