import type { IncomingMessage, Server, ServerResponse } from "node:http";
import { WatchbillError } from "@/server/contract/errors";
import { engineHealth } from "@/server/engine/lifecycle";
import { createAuth } from "@/server/store/auth";
import { countAdmins } from "@/server/store/users";
import { serveAuth } from "./auth/auth-routes";
import { createIdentify, credentialsOf } from "./auth/callers";
import { crossSiteMessage, isCrossSite } from "./auth/origins";
import { setupToken } from "./auth/setup-token";
import { describeFailure, logIfOurs } from "./failures";
import { sendJson } from "./http/messages";
import { openApiDocument } from "./http/openapi";
import { REST_ROOT } from "./http/rest-routes";
import { createRestHandler } from "./http/serve-rest";
import { serveTrpc, TRPC_ROOT, trpcErrorBody } from "./http/serve-trpc";
import { openSockets } from "./live/sockets";
import { appRouter } from "./router";
import type { ApiSettings } from "./settings";

export type Api = {
  /** Answers /health and /api/*. False leaves the request to the caller. */
  handle(req: IncomingMessage, res: ServerResponse): boolean;
  attachSockets(server: Server): void;
  /** Null once an admin exists. */
  setupLink(): Promise<string | null>;
  close(): Promise<void>;
};

const OUR_TARGETS = /^\/(health(\?|$)|api(\/|\?|$))/;

async function serveHealth(res: ServerResponse): Promise<void> {
  const { database, engine } = await engineHealth();
  const ok = database && engine;
  sendJson(res, ok ? 200 : 503, { ok, database, engine });
}

function sendFailure(res: ServerResponse, url: URL, error: unknown): void {
  logIfOurs(error, url.pathname);
  const failure = describeFailure(error);
  const { status, ...body } = failure;
  if (res.headersSent) res.destroy();
  else sendJson(res, status, url.pathname.startsWith(TRPC_ROOT) ? trpcErrorBody(failure) : body);
}

export async function createApi(settings: ApiSettings): Promise<Api> {
  const { publicUrl, secret } = settings;
  const auth = createAuth(publicUrl, secret);
  await auth.$context;
  const identify = createIdentify(auth, settings.adminToken);
  const serveRest = createRestHandler(appRouter);
  let openApi: object | undefined;
  let closeSockets: (() => void) | undefined;

  async function serve(req: IncomingMessage, res: ServerResponse, url: URL): Promise<void> {
    const path = url.pathname;
    if (path === "/health") return serveHealth(res);
    if (path === `${REST_ROOT}/openapi.json` && req.method === "GET") {
      openApi ??= openApiDocument(appRouter);
      return sendJson(res, 200, openApi);
    }
    if (isCrossSite(req.headers, settings)) throw new WatchbillError("FORBIDDEN", crossSiteMessage(settings));
    if (path.startsWith("/api/auth/")) return serveAuth({ auth, secret, req, res }, path);
    const ctx = { auth, caller: await identify(credentialsOf(req.headers)) };
    return path.startsWith(TRPC_ROOT) ? serveTrpc(req, res, url, ctx) : serveRest(req, res, url, ctx);
  }

  return {
    handle(req, res) {
      if (!req.url || !OUR_TARGETS.test(req.url)) return false;
      const url = new URL(req.url, publicUrl);
      res.setHeader("cache-control", "no-store");
      res.setHeader("x-content-type-options", "nosniff");
      serve(req, res, url).catch((error: unknown) => sendFailure(res, url, error));
      return true;
    },
    attachSockets(server) {
      closeSockets = openSockets(server, settings, identify);
    },
    async setupLink() {
      return (await countAdmins()) > 0 ? null : new URL(`/setup?token=${setupToken(secret)}`, publicUrl).href;
    },
    async close() {
      closeSockets?.();
    },
  };
}
