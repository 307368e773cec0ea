import type { GateAnswer } from "@/server/contract/gate";
import { answerAbout } from "@/server/rules/gate-answer";
import { type Notice, onNotice } from "@/server/store/notices";
import { type Asker, loadExternalCall } from "./use-gate";

/** A notice is only a hint, so the call is read again this often without one. */
const REREAD_MS = 10_000;

function mayConcern(notice: Notice, runId: string | undefined): boolean {
  if (notice.type === "events") return (runId ?? notice.runId) === notice.runId;
  return notice.type === "resync" || (notice.type === "changed" && notice.topics.includes("holds"));
}

/** Answers as soon as the call has stopped waiting, or after `seconds` with how it stands then. */
export async function awaitGate(id: string, seconds: number, asker: Asker): Promise<GateAnswer> {
  const deadline = Date.now() + seconds * 1000;
  let runId: string | undefined;
  let nudge = (): void => {};
  let timer: NodeJS.Timeout | undefined;
  const unsubscribe = onNotice((notice) => mayConcern(notice, runId) && nudge());
  try {
    for (;;) {
      // Armed before the read, so that a decision made in between is not missed.
      const nudged = new Promise<void>((resolve) => {
        nudge = resolve;
      });
      const answer = answerAbout(await loadExternalCall(id, asker));
      if (answer.decision !== "escalate" || Date.now() >= deadline) return answer;
      runId = answer.runId;
      timer = setTimeout(nudge, Math.min(deadline - Date.now(), REREAD_MS)).unref();
      await nudged;
      clearTimeout(timer);
    }
  } finally {
    unsubscribe();
  }
}
