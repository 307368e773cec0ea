import { randomBytes } from "node:crypto";
import type { RequestListener, Server } from "node:http";
import { log } from "@/server/log";
import { packageRoot } from "./package-root";
import { pagePolicy } from "./security-headers";

/** Serves whatever the API does not. */
export type StartPages = (httpServer: Server) => Promise<RequestListener>;

export async function startConsole(httpServer: Server): Promise<RequestListener> {
  process.env.NEXT_TELEMETRY_DISABLED = "1";
  const { default: next } = await import("next");
  const dev = process.env.NODE_ENV === "development";
  const app = next({ dev, dir: packageRoot, httpServer });
  await app.prepare();
  const handle = app.getRequestHandler();
  return (request, response) => {
    // No page takes a body, so Next never has to read a stranger's. Its development overlay does post.
    if (!dev && request.method !== "GET" && request.method !== "HEAD") {
      return void response.writeHead(405, { allow: "GET, HEAD" }).end();
    }
    const nonce = randomBytes(16).toString("base64");
    const policy = pagePolicy(nonce, dev);
    // Next takes the nonce for its own scripts from the request's policy, and the root layout from `x-nonce`.
    Object.assign(request.headers, { "content-security-policy": policy, "x-nonce": nonce });
    response.setHeader("content-security-policy", policy);
    handle(request, response).catch((err: unknown) => {
      log.error({ err }, "a page failed");
      response.destroy();
    });
  };
}
