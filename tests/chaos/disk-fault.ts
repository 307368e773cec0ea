import { setTimeout as sleep } from "node:timers/promises";
import type { RunEvent } from "@/server/contract/events";
import { GIVEN_ON_A_FULL_DISK } from "./far-side";
import type { Entry } from "./ledger";
import { runNameOf } from "./plan";
import { readEvents, type Scene } from "./scene";

const NOTICE_SECONDS = 15;
const RECOVERY_SECONDS = 30;
const STAYS_FULL_MS = 1000;
const POLL_MS = 200;

async function comesTrue(seconds: number, signal: AbortSignal, isTrue: () => Promise<boolean>) {
  for (const deadline = Date.now() + seconds * 1000; !(await isTrue()); await sleep(POLL_MS, undefined, { signal }))
    if (Date.now() > deadline) return false;
  return true;
}

/** A refusal of a second attempt leaves the first in doubt, so it is logged in a `call.lost`. */
const ANSWERS = ["call.succeeded", "call.failed", "call.answered", "call.lost"];

function holdsAnswer(events: RunEvent[], { key }: Entry) {
  return events.some(({ type, data }) => {
    if (!ANSWERS.includes(type) || !("callId" in data)) return false;
    // A person's word that the call happened is logged as a success too, and so is the answer to a later attempt.
    return data.callId === key && JSON.stringify(data).includes(GIVEN_ON_A_FULL_DISK);
  });
}

/** Fills the disk while tools have calls in hand, lets them answer, and frees it once every replica has noticed. */
export async function fillDisk(scene: Scene): Promise<void> {
  const { cluster, farSide, stop, violations } = scene;
  const { disk, replicas, outages } = cluster;
  const allAnswer = (status: number) => async () => {
    const statuses = replicas.map(async ({ url }) => (await fetch(`${url}/health`)).status);
    return (await Promise.all(statuses)).every((actual) => actual === status);
  };

  const answered = await farSide.answerAfter(() => disk.fill());
  await outages.during(async () => {
    const noticed = await comesTrue(NOTICE_SECONDS, stop, allAnswer(503));
    await sleep(STAYS_FULL_MS);
    if (!noticed || !(await allAnswer(503)()))
      violations.push({ rule: "healthy on a full disk", detail: noticed ? "it did not stay 503" : "it gave no 503" });
    await disk.free();
  });

  const recovered = comesTrue(RECOVERY_SECONDS, stop, allAnswer(200)).then((isWell) => {
    if (!isWell) violations.push({ rule: "unhealthy after a full disk", detail: `for ${RECOVERY_SECONDS} s` });
  });
  const stored = answered.map(async (entry) => {
    const isStored = async () => holdsAnswer(await readEvents(scene, runNameOf(entry.ref)), entry);
    if (!(await comesTrue(RECOVERY_SECONDS, stop, isStored)))
      violations.push({ rule: "answer lost on a full disk", detail: entry.ref });
  });
  await Promise.all([recovered, ...stored]);
}
