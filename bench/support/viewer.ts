import { io, type Socket } from "socket.io-client";
import type { RunEvent } from "@/server/contract/events";
import type { ClientMessages, ServerMessages } from "@/server/contract/live";

export type Viewer = {
  socket: Socket<ServerMessages, ClientMessages>;
  /** Watches a run from its start, until its first event of one of these types. */
  until<Type extends RunEvent["type"]>(runId: string, ...types: Type[]): Promise<Extract<RunEvent, { type: Type }>>;
};

export function connectViewer(url: string, token: string): Viewer {
  const socket: Viewer["socket"] = io(url, { transports: ["websocket"], auth: { token }, forceNew: true });
  const listeners = new Map<string, (events: RunEvent[]) => void>();
  socket.on("events", ({ runId, events }, received) => {
    received();
    listeners.get(runId)?.(events);
  });
  return {
    socket,
    until: (runId, ...types) =>
      new Promise((resolve, reject) => {
        listeners.set(runId, (events) => {
          const found = events.find(({ type }) => types.some((wanted) => wanted === type));
          if (!found) return;
          listeners.delete(runId);
          socket.emit("unwatch", { runId });
          resolve(found as Parameters<typeof resolve>[0]);
        });
        socket.emit("watch", { runId, after: 0 }, (reply) => reply.ok || reject(new Error(reply.message)));
      }),
  };
}
