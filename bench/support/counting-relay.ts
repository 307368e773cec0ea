import { once } from "node:events";
import { type AddressInfo, connect, createServer } from "node:net";
import { pipeline } from "node:stream";

export type CountingRelay = { url: string; bytesRead(): number; close(): void };

/** Stands between a server and its Postgres, on loopback, and counts the bytes that Postgres sends. */
export async function startCountingRelay(databaseUrl: string): Promise<CountingRelay> {
  const url = new URL(databaseUrl);
  const target = { host: url.hostname, port: Number(url.port), noDelay: true };
  let bytes = 0;
  const relay = createServer({ noDelay: true }, (client) => {
    const postgres = connect(target).on("data", ({ length }) => {
      bytes += length;
    });
    // Either side may hang up, and the server deals with that as it would without a relay.
    pipeline(client, postgres, client, () => {});
  }).listen(0, "127.0.0.1");
  await once(relay, "listening");
  url.port = `${(relay.address() as AddressInfo).port}`;
  return { url: url.href, bytesRead: () => bytes, close: () => void relay.close() };
}
