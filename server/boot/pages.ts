import type { RequestListener, Server } from "node:http";
import { log } from "@/server/log";
import { packageRoot } from "./package-root";

/** Serves whatever the API does not. */
export type StartPages = (httpServer: Server) => Promise<RequestListener>;

export async function startConsole(httpServer: Server): Promise<RequestListener> {
  process.env.NEXT_TELEMETRY_DISABLED = "1";
  const { default: next } = await import("next");
  const app = next({ dev: process.env.NODE_ENV === "development", dir: packageRoot, httpServer });
  await app.prepare();
  const handle = app.getRequestHandler();
  return (request, response) => {
    handle(request, response).catch((err: unknown) => {
      log.error({ err }, "a page failed");
      response.destroy();
    });
  };
}
