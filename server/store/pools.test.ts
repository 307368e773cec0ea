import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { expect, test } from "vitest";
import { openPool } from "./pools";

/** Signed in, ready, and ended by an administrator: what a process finds if it froze while connecting. */
const GREETING = "R\0\0\0\x08\0\0\0\0Z\0\0\0\x05IE\0\0\0\x1fSFATAL\0C57P01\0Mterminated\0\0";

test("a session that is ended in the packet that opens it fails its statement, not the process", async () => {
  const postgres = createServer((socket) => socket.on("error", () => {}).once("data", () => socket.end(GREETING)));
  await once(postgres.listen(0, "127.0.0.1"), "listening");
  const pool = openPool(`postgresql://user@127.0.0.1:${(postgres.address() as AddressInfo).port}/db`, { max: 1 });
  await expect(pool.query("SELECT 1")).rejects.toThrow();
  await pool.end();
  postgres.close();
});
