import { useEffect, useState } from "react";
import type { RunEvent } from "@/server/contract/events";
import type { LiveText, ServerMessages } from "@/server/contract/live";
import { socket } from "../data/live";
import { api } from "../data/trpc";
import { addEvents, addPreview, type DelegationFeed, EMPTY_FEED } from "./delegation-feed";

const RETRY_MS = 2000;

/**
 * Reads one delegation's past, then follows it on the socket that `useLiveRun` keeps watching.
 * It listens before it reads, so every event is in one or the other.
 */
export function useDelegationFeed(runId: string, delegationId: string): { feed: DelegationFeed; error: unknown } {
  const [shown, setShown] = useState(EMPTY_FEED);
  const [error, setError] = useState<unknown>(null);

  useEffect(() => {
    const leaving = new AbortController();
    let feed = EMPTY_FEED;
    let heldBack: RunEvent[] | null = [];
    let retry: ReturnType<typeof setTimeout> | undefined;

    function show(next: DelegationFeed): void {
      feed = next;
      if (!heldBack) setShown(next);
    }
    async function readPast(): Promise<void> {
      try {
        for (let more = true; more; ) {
          const after = feed.events.at(-1)?.seq ?? 0;
          const page = await api.runs.events.query({ id: runId, delegationId, after }, { signal: leaving.signal });
          show(addEvents(feed, page.items));
          more = page.nextCursor !== null;
        }
        const meanwhile = heldBack ?? [];
        heldBack = null;
        show(addEvents(feed, meanwhile));
        setError(null);
      } catch (fault) {
        if (leaving.signal.aborted) return;
        setError(fault);
        retry = setTimeout(readPast, RETRY_MS);
      }
    }
    const onEvents: ServerMessages["events"] = ({ events }) => {
      const own = events.filter((event) => event.delegationId === delegationId);
      if (heldBack) heldBack.push(...own);
      else show(addEvents(feed, own));
    };
    function onText(piece: LiveText): void {
      if (piece.delegationId === delegationId) show(addPreview(feed, piece));
    }

    socket.on("events", onEvents).on("text", onText);
    void readPast();
    return () => {
      leaving.abort();
      clearTimeout(retry);
      socket.off("events", onEvents).off("text", onText);
    };
  }, [runId, delegationId]);

  return { feed: shown, error };
}
