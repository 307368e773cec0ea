import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useEffect, useEffectEvent, useState } from "react";
import type { EventType } from "@/server/contract/events";
import type { ServerMessages } from "@/server/contract/live";
import type { Run } from "@/server/contract/runs";
import type { Progress } from "@/server/contract/steps";
import { refresh, socket } from "../data/live";
import { throttle } from "../data/throttle";
import { trpc } from "../data/trpc";
import { stepsKey } from "../patterns/use-steps";
import { mayBeCut } from "./delegation-tree";

const RETRY_MS = 2000;
/** A map changes without pause, and reading it at every chance would take time from the map itself. */
const MAP_GATHER_MS = 750;

/** These come many times a second, and change nothing in the run itself. */
const CHATTER: EventType[] = ["turn.streamed", "monitor.measured"];

type LiveRun = { run: Run | undefined; progress: Progress | undefined; error: unknown; refetch: () => void };

/**
 * Watches from the run's newest event, and from where it left off after each reconnection. Events are not kept: they
 * only ask for another reading, and readings are throttled. `include` is a delegation that a brief reading must have.
 */
export function useLiveRun(id: string, include: string | undefined): LiveRun {
  const [whole, setWhole] = useState(false);
  // Not kept after leaving: watching from an old reading would replay all that has happened since.
  const reading = useQuery(
    trpc.runs.get.queryOptions({ id, brief: !whole, include }, { gcTime: 0, placeholderData: keepPreviousData }),
  );
  const run = reading.data;
  // A map's grid leads to the delegations that a brief reading leaves out. Any other run has only its tree.
  if (run && !whole && run.pattern !== "map_reduce" && mayBeCut(run.delegations)) setWhole(true);

  const runId = run?.id;
  const gatherMs = run?.pattern === "map_reduce" ? MAP_GATHER_MS : 0;
  // Read after the run, so that it is no older than the event from which watching begins.
  const progress = useQuery(trpc.runs.progress.queryOptions({ id }, { gcTime: 0, enabled: Boolean(runId) }));
  const newestSeq = useEffectEvent(() => run?.lastSeq ?? 0);

  useEffect(() => {
    if (!runId) return;
    const keys = [trpc.runs.get.queryKey({ id }), trpc.runs.progress.queryKey({ id }), stepsKey(runId)];
    const reread = throttle(async () => {
      await Promise.all(keys.map(refresh));
    });
    const rereadBlackboard = throttle(() => refresh(trpc.blackboard.pathKey()));
    let after = newestSeq();
    let retry: ReturnType<typeof setTimeout> | undefined;
    let gathering: ReturnType<typeof setTimeout> | undefined;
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
      if (batch.events.some(({ type }) => !CHATTER.includes(type))) {
        gathering ??= setTimeout(() => {
          gathering = undefined;
          reread.request();
        }, gatherMs);
      }
      if (batch.events.some(({ type }) => type === "blackboard.written")) rereadBlackboard.request();
    };

    socket.on("connect", watch).on("events", onEvents);
    watch();
    return () => {
      watching = false;
      reread.stop();
      rereadBlackboard.stop();
      clearTimeout(retry);
      clearTimeout(gathering);
      socket.off("connect", watch).off("events", onEvents);
      if (socket.connected) socket.emit("unwatch", { runId });
    };
  }, [id, runId, gatherMs]);

  const failed = reading.error ? reading : progress;
  return { run, progress: progress.data, error: failed.error, refetch: failed.refetch };
}
