import { once } from "node:events";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { createSampleServer } from "@/examples/sample-server";
import { routeSamplesTo } from "@/server/connectors/http/sample-address";

/** Slow enough to watch. */
const WORD_MS = 45;

export async function startSamples({
  dataDir,
  wordMs = WORD_MS,
}: {
  dataDir: string;
  wordMs?: number;
}): Promise<{ close(): Promise<void> }> {
  const server = createSampleServer({ ledger: join(dataDir, "sample-shop.jsonl"), wordMs });
  await once(server.listen(0, "127.0.0.1"), "listening");
  routeSamplesTo(`http://127.0.0.1:${(server.address() as AddressInfo).port}`);
  return {
    close: () =>
      new Promise((resolve) => {
        routeSamplesTo(null);
        server.close(() => resolve());
        server.closeAllConnections();
      }),
  };
}
