import { once } from "node:events";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";

export type Loopback = { port: number; url: string; close(): Promise<void> };

/** Closing also cuts open requests, since a scripted answer may hang for ever. */
export async function serveOnLoopback(handler: RequestListener): Promise<Loopback> {
  const server = createServer(handler).listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  return {
    port,
    url: `http://127.0.0.1:${port}`,
    close: () => new Promise((resolve) => server.close(() => resolve()).closeAllConnections()),
  };
}
