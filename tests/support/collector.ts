import type { IncomingHttpHeaders } from "node:http";
import { buffer } from "node:stream/consumers";
import { serveOnLoopback } from "./loopback";

/** Answers 200 to anything on loopback, and keeps what it was sent. */
export async function startCollector() {
  const received: { path: string; headers: IncomingHttpHeaders; body: Buffer }[] = [];
  const { url, close } = await serveOnLoopback(async (request, response) => {
    const body = await buffer(request).catch(() => null);
    if (body) received.push({ path: request.url ?? "", headers: request.headers, body });
    response.end();
  });
  return {
    url,
    at: (path: string) => received.filter((request) => request.path === path),
    close,
  };
}
