import type { IncomingMessage, ServerResponse } from "node:http";
import { nodeHTTPRequestHandler } from "@trpc/server/adapters/node-http";
import { TRPC_ERROR_CODES_BY_KEY } from "@trpc/server/rpc";
import { type Failure, logIfOurs } from "../failures";
import { appRouter } from "../router";
import type { Context } from "../trpc";
import { readJson } from "./messages";

export const TRPC_ROOT = "/api/trpc/";

const MAX_BATCH = 100;

/** For a request that is refused before tRPC sees it, in the form that tRPC's client understands. */
export function trpcErrorBody({ status, code, message, problems }: Failure): object {
  return { error: { code: TRPC_ERROR_CODES_BY_KEY[code], message, data: { code, httpStatus: status, problems } } };
}

export async function serveTrpc(req: IncomingMessage, res: ServerResponse, url: URL, ctx: Context): Promise<void> {
  // Read here, so that tRPC and REST refuse the same bodies in the same words.
  const body = req.method === "POST" ? { body: JSON.stringify((await readJson(req)) ?? {}) } : {};
  await nodeHTTPRequestHandler({
    router: appRouter,
    req: Object.assign(req, body),
    res,
    path: url.pathname.slice(TRPC_ROOT.length),
    maxBatchSize: MAX_BATCH,
    createContext: () => ctx,
    onError: ({ error, path }) => logIfOurs(error, path ?? "tRPC"),
  });
}
