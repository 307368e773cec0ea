import type { Server as HttpServer } from "node:http";
import { Server } from "socket.io";
import { WatchbillError } from "@/server/contract/errors";
import type { ClientMessages, ServerMessages, Topic } from "@/server/contract/live";
import { onNotice } from "@/server/store/notices";
import { authorize, credentialsOf, type Identify } from "../auth/callers";
import { crossSiteMessage, isCrossSite } from "../auth/origins";
import { logIfOurs } from "../failures";
import type { ApiSettings } from "../settings";
import { type LiveSocket, Viewer } from "./viewer";

const RECHECK_ACCESS_MS = 10_000;
const COALESCE_MS = 100;
const CLIENT_MESSAGE_BYTES = 16 * 1024;
const EVERY_TOPIC = Object.values({
  runs: "runs",
  inbox: "inbox",
  registry: "registry",
  holds: "holds",
  deliveries: "deliveries",
} satisfies {
  [T in Topic]: T;
});

/** Returns the function that closes every socket and leaves the HTTP server open. */
export function openSockets(server: HttpServer, settings: ApiSettings, identify: Identify): () => void {
  let closed = false;
  const io = new Server<ClientMessages, ServerMessages>(server, {
    transports: ["websocket"],
    serveClient: false,
    // Next's development server has an upgrade of its own on this port.
    destroyUpgrade: false,
    maxHttpBufferSize: CLIENT_MESSAGE_BYTES,
    allowRequest(req, decide) {
      if (isCrossSite(req.headers, settings)) decide(crossSiteMessage(settings), false);
      else decide(null, !closed);
    },
  });
  const viewers = new Set<Viewer>();
  const changed = new Set<Topic>();
  let flush: NodeJS.Timeout | undefined;

  async function checkAccess({ handshake }: LiveSocket): Promise<void> {
    const token: unknown = handshake.auth.token;
    authorize(await identify(typeof token === "string" ? { token } : credentialsOf(handshake.headers)), "read");
  }

  function recheckAccess(): void {
    for (const { socket } of viewers) {
      checkAccess(socket).catch((error: unknown) => {
        if (error instanceof WatchbillError) socket.disconnect(true);
        else logIfOurs(error, "checking a socket's access");
      });
    }
  }

  function noteChanged(topics: readonly Topic[]): void {
    for (const topic of topics) changed.add(topic);
    flush ??= setTimeout(() => {
      flush = undefined;
      io.emit("changed", [...changed]);
      changed.clear();
    }, COALESCE_MS);
  }

  io.use((socket, next) => {
    checkAccess(socket).then(
      () => next(),
      (error: unknown) => {
        if (error instanceof WatchbillError)
          return next(Object.assign(new Error(error.message), { data: { code: error.code } }));
        // A refused client gives up, and one whose transport closed tries again. After a fault of ours it should.
        logIfOurs(error, "opening a socket");
        socket.conn.close(true);
      },
    );
  });

  io.on("connection", (socket) => {
    const viewer = new Viewer(socket);
    viewers.add(viewer);
    socket.on("disconnect", () => viewers.delete(viewer));
  });

  const stopListening = onNotice((notice) => {
    if (notice.type === "changed") noteChanged(notice.topics);
    if (notice.type === "resync") noteChanged(EVERY_TOPIC);
    for (const viewer of viewers) {
      if (notice.type === "events") viewer.wake(notice.runId, notice.events);
      else if (notice.type === "text") viewer.preview(notice.piece);
      else if (notice.type === "resync") viewer.wakeAll();
    }
  });
  const recheck = setInterval(recheckAccess, RECHECK_ACCESS_MS).unref();

  return () => {
    closed = true;
    stopListening();
    clearInterval(recheck);
    clearTimeout(flush);
    io.engine.close();
  };
}
