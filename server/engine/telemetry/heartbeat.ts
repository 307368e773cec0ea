import { setTimeout as sleep } from "node:timers/promises";
import { post } from "@/server/connectors/notifiers/post";
import { log } from "@/server/log";
import { engineHealth } from "../jobs/engine";

export type HeartbeatSettings = { url: string; seconds: number };

const TIMEOUT_MS = 10_000;

/** Why it was not heard, or null. The address is never logged: its path is usually the monitor's token. */
async function beat(url: string, stop: AbortSignal): Promise<string | null> {
  const { faults } = await engineHealth();
  if (faults.length > 0) return faults.join(" ");
  // Not `AbortSignal.timeout`, which Node 20 may collect while only `any` refers to it.
  const late = new AbortController();
  setTimeout(() => late.abort(), TIMEOUT_MS).unref();
  const signal = AbortSignal.any([stop, late.signal]);
  const { ok, message } = await post(url, { headers: {}, body: '{"ok":true}' }, { secrets: new Map(), signal });
  return ok ? null : message;
}

/** Tells an outside monitor that all is well, and is silent otherwise. Returns what stops it. */
export function startHeartbeat({ url, seconds }: HeartbeatSettings): () => void {
  const stop = new AbortController();
  async function keepBeating(): Promise<void> {
    while (!stop.signal.aborted) {
      const cause = await beat(url, stop.signal).catch((error: Error) => error.message);
      if (cause && !stop.signal.aborted) log.warn({ cause }, "missed a heartbeat");
      await sleep(seconds * 1000, undefined, { signal: stop.signal }).catch(() => {});
    }
  }
  void keepBeating();
  return () => stop.abort();
}
