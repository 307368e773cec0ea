import type { RunEvent } from "@/server/contract/events";
import type { LiveText, Topic } from "@/server/contract/live";
import { log } from "@/server/log";
import type { Job } from "./jobs";

/** A hint that something has been committed. The tables are the truth: a lost notice costs time, never correctness. */
export type Notice =
  | { type: "changed"; topics: Topic[] }
  /** `events` is absent when another replica committed them. */
  | { type: "events"; runId: string; events?: RunEvent[] }
  | { type: "text"; piece: LiveText }
  /** An agent may have both a free slot and queued work. */
  | { type: "work"; agent: string }
  /** A job that should begin at once, on this replica. */
  | { type: "job"; job: Job }
  /** This agent, or with null every agent, must stop what it is saying. */
  | { type: "silence"; agent: string | null }
  /** Nothing that is under way for this run is wanted any more. */
  | { type: "halted"; runId: string }
  /** Event `seq` concerns whoever is working on this delegation. With `ended`, their work is no longer wanted. */
  | { type: "interrupt"; delegationId: string; seq: number; ended: boolean }
  /** Runs have been charged this much more. */
  | { type: "spent"; inputTokens: number; outputTokens: number; usd: number }
  /** Notices may have been missed. */
  | { type: "resync" };

type Listener = (notice: Notice, origin: "here" | "elsewhere") => void;

const listeners = new Set<Listener>();

export function onNotice(listener: Listener): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export function publish(notice: Notice, origin: "here" | "elsewhere" = "here"): void {
  for (const listener of listeners) {
    try {
      listener(notice, origin);
    } catch (err) {
      log.error({ err, notice: notice.type }, "a notice listener failed");
    }
  }
}

export function announce(topics: Topic[]): void {
  publish({ type: "changed", topics });
}
