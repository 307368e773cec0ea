import { setTimeout as sleep } from "node:timers/promises";

const PATIENCE_MS = 60_000;

export async function until<Value>(what: string, read: () => Value | Promise<Value>): Promise<NonNullable<Value>> {
  for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await sleep(50)) {
    const value = await read();
    if (value) return value;
  }
  throw new Error(`Gave up waiting for ${what}.`);
}
