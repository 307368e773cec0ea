import { createHash, randomBytes, randomUUID } from "node:crypto";
import { once } from "node:events";
import { constants, existsSync } from "node:fs";
import { access, link, mkdir, readFile, realpath, rm, writeFile } from "node:fs/promises";
import { connect, createServer, type Server } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { causeOf, hasCode, StartError } from "./start-error";

const MAX_SOCKET_PATH_BYTES = 100;

export async function makeDataFolder(dataDir: string): Promise<void> {
  try {
    await mkdir(dataDir, { recursive: true, mode: 0o700 });
    await access(dataDir, constants.W_OK);
  } catch (error) {
    throw new StartError(`Cannot write to the data folder ${dataDir} (${causeOf(error)}); set WATCHBILL_DATA_DIR.`);
  }
}

/** Reads a key, and on first use stores the one given, or a random one. */
export async function keptKey(file: string, first: string = randomBytes(32).toString("base64url")): Promise<string> {
  if (!existsSync(file)) {
    // Linking a finished file means that neither a crash nor a second process can leave half a key, or two.
    const draft = `${file}.${randomUUID()}`;
    await writeFile(draft, `${first}\n`, { mode: 0o600, flush: true });
    try {
      await link(draft, file);
    } catch (error) {
      if (!hasCode(error, "EEXIST")) throw error;
    } finally {
      await rm(draft);
    }
  }
  const key = (await readFile(file, "utf8")).trim();
  if (!key) throw new StartError(`The key file ${file} is empty; restore it from a backup.`);
  return key;
}

function lockAddress(folder: string): string {
  const name = `watchbill-${createHash("sha256").update(folder).digest("hex").slice(0, 24)}`;
  if (process.platform === "win32") return `\\\\.\\pipe\\${name}`;
  const inside = join(folder, "lock");
  return Buffer.byteLength(inside) <= MAX_SOCKET_PATH_BYTES ? inside : join(tmpdir(), name);
}

async function tryListen(address: string): Promise<Server | null> {
  const server = createServer((socket) => socket.destroy()).unref();
  try {
    await once(server.listen(address), "listening");
    return server;
  } catch (error) {
    if (hasCode(error, "EADDRINUSE")) return null;
    throw error;
  }
}

async function isAbandoned(address: string): Promise<boolean> {
  const socket = connect(address);
  try {
    await once(socket, "connect");
    return false;
  } catch (error) {
    return hasCode(error, "ECONNREFUSED") || hasCode(error, "ENOENT");
  } finally {
    socket.destroy();
  }
}

/** The lock is a listening socket: unlike a process id in a file, it ends with its owner however that dies. */
export async function lockDataFolder(dataDir: string): Promise<() => Promise<void>> {
  const address = lockAddress(await realpath(dataDir));
  let server = await tryListen(address);
  if (!server && (await isAbandoned(address))) {
    await rm(address, { force: true });
    server = await tryListen(address);
  }
  if (!server) {
    throw new StartError(`Another Watchbill is using the data folder ${dataDir}; stop it or set WATCHBILL_DATA_DIR.`);
  }
  const held = server;
  return async () => void (await once(held.close(), "close"));
}
