import { useQuery } from "@tanstack/react-query";
import { useEffect, useEffectEvent } from "react";
import type { EventType } from "@/server/contract/events";
import type { ServerMessages } from "@/server/contract/live";
import type { Run } from "@/server/contract/runs";
import { refresh, socket } from "../data/live";
import { throttle } from "../data/throttle";
import { trpc } from "../data/trpc";

const RETRY_MS = 2000;

/** These come many times a second, and change nothing in the run itself. */
const CHATTER: EventType[] = ["turn.streamed", "monitor.measured"];

type LiveRun = { run: Run | undefined; error: unknown; refetch: () => void };

/** Watches from the run's newest event, and from where it left off after each reconnection. */
export function useLiveRun(id: string): LiveRun {
  // Not kept after leaving: watching from an old reading would replay all that has happened since.
  const { data: run, error, refetch } = useQuery({ ...trpc.runs.get.queryOptions({ id }), gcTime: 0 });
  const runId = run?.id;
  const newestSeq = useEffectEvent(() => run?.lastSeq ?? 0);

  useEffect(() => {
    if (!runId) return;
    const reread = throttle(() => refresh(trpc.runs.get.queryKey({ id })));
    let after = newestSeq();
    let retry: ReturnType<typeof setTimeout> | undefined;
    let watching = true;

    const watch = (): void => {
      if (!watching || !socket.connected) return;
      socket.emit("watch", { runId, after }, (answer) => {
        if (!answer.ok) retry = setTimeout(watch, RETRY_MS);
      });
    };
    const onEvents: ServerMessages["events"] = (batch, received) => {
      received();
      if (batch.runId !== runId) return;
      after = Math.max(after, batch.events.at(-1)?.seq ?? 0);
      if (batch.events.some(({ type }) => !CHATTER.includes(type))) reread.request();
    };

    socket.on("connect", watch).on("events", onEvents);
    watch();
    return () => {
      watching = false;
      reread.stop();
      clearTimeout(retry);
      socket.off("connect", watch).off("events", onEvents);
      if (socket.connected) socket.emit("unwatch", { runId });
    };
  }, [id, runId]);

  return { run, error, refetch };
}
