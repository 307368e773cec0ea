import { useEffect, useState } from "react";
import type { LiveText, ServerMessages } from "@/server/contract/live";
import { refresh, socket } from "../data/live";
import { trpc } from "../data/trpc";
import { addEvents, addPreview, EMPTY_FEED, type RunFeed } from "./run-feed";

const RETRY_MS = 2000;

/** Follows a run's log from its start, and from where it left off after each reconnection. */
export function useRunFeed(runId: string, enabled: boolean): RunFeed {
  const [shown, setShown] = useState(EMPTY_FEED);

  useEffect(() => {
    if (!enabled) return;
    let feed = EMPTY_FEED;
    let retry: ReturnType<typeof setTimeout> | undefined;
    let watching = true;

    function watch(): void {
      if (!watching || !socket.connected) return;
      socket.emit("watch", { runId, after: feed.events.length }, (answer) => {
        if (!answer.ok) retry = setTimeout(watch, RETRY_MS);
      });
    }
    const onEvents: ServerMessages["events"] = (batch, received) => {
      received();
      if (batch.runId !== runId) return;
      feed = addEvents(feed, batch.events);
      setShown(feed);
      if (batch.events.some(({ type }) => type !== "turn.streamed"))
        void refresh(trpc.runs.get.queryKey({ id: runId }));
    };
    function onText(piece: LiveText): void {
      if (piece.runId !== runId) return;
      feed = addPreview(feed, piece);
      setShown(feed);
    }

    socket.on("connect", watch).on("events", onEvents).on("text", onText);
    watch();
    return () => {
      watching = false;
      clearTimeout(retry);
      socket.off("connect", watch).off("events", onEvents).off("text", onText);
      if (socket.connected) socket.emit("unwatch", { runId });
    };
  }, [runId, enabled]);

  return shown;
}
