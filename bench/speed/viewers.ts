import { setTimeout as sleep } from "node:timers/promises";
import type { Run } from "@/server/contract/runs";
import { withBenchServer } from "../support/bench-server";
import { jsonClient } from "../support/json-client";
import { residentMegabytes } from "../support/processes";
import { sample, spreadOf } from "../support/sampling";
import { connectViewer, type Viewer } from "../support/viewer";
import { deskResources } from "./desk";
import { startFarSide } from "./far-side";
import { ANSWER_CHUNKS, TASK } from "./workload";

const RUNS = 200;
const VIEWERS = 50;
const SLOW_VIEWERS = 4;
const CHUNK_EVERY_MS = 50;
const SETTLE_MS = 5000;
const PHASE_MS = 20_000;
const TARGET_MS = 150;

/** When each chunk on its way left the model, by its run's number and its offset. */
const inFlight = new Map<string, number>();
let delays: number[] = [];
let measuring = false;

async function* speak(run: string | undefined): AsyncGenerator<string> {
  await sleep(Math.random() * CHUNK_EVERY_MS);
  for (let [index, offset] = [0, 0]; ; index++) {
    const chunk = `${ANSWER_CHUNKS[index % ANSWER_CHUNKS.length]?.trim()} `;
    if (measuring) inFlight.set(`${run}:${offset}`, performance.now());
    yield chunk;
    offset += chunk.length;
    await sleep(CHUNK_EVERY_MS);
  }
}

function watch({ socket }: Viewer, runId: string): Promise<unknown> {
  return socket.emitWithAck("watch", { runId, after: 0 });
}

/** A chunk that has not arrived by the end counts as endlessly late. */
async function phase(name: string, pid: number): Promise<boolean> {
  delays = [];
  measuring = true;
  await sleep(PHASE_MS);
  measuring = false;
  await sleep(2000);
  const { samples, p50, p99 } = spreadOf([...delays, ...[...inFlight].map(() => Infinity)]);
  const memory = `server ${residentMegabytes(pid).toFixed(0)} MB`;
  console.log(
    `${name}: p50 ${p50.toFixed(1)} ms, p99 ${p99.toFixed(1)} ms; ${samples} chunks, ${inFlight.size} lost; ${memory}`,
  );
  inFlight.clear();
  return p99 < TARGET_MS;
}

const far = await startFarSide();
far.model.script("instant", ({ lastText }) => ({ text: speak(/#(\d+)/.exec(lastText)?.[1]) }));

const met = await withBenchServer(async ({ url, token, pid }) => {
  const send = jsonClient(url, token);
  await send("POST", "/apply", deskResources(far, { maxConcurrent: RUNS }));
  const numbers = new Map<string, number>();
  const viewers = Array.from({ length: VIEWERS }, () => connectViewer(url, token));
  for (const { socket } of viewers) {
    socket.on("text", ({ runId, offset, text }) => {
      // A piece may hold several chunks.
      for (let at = offset; at < offset + text.length; at++) {
        const key = `${numbers.get(runId)}:${at}`;
        const sentAt = inFlight.get(key);
        if (sentAt !== undefined && inFlight.delete(key)) delays.push(performance.now() - sentAt);
      }
    });
  }
  await sample(RUNS, 8, async (number) => {
    const { id } = await send<Run>("POST", "/runs", { task: `${TASK} #${number}`, capability: "refunds" });
    numbers.set(id, number);
    await watch(viewers[number % VIEWERS] as Viewer, id);
  });
  await sleep(SETTLE_MS);
  console.log(
    `model chunk to socket client, ${RUNS} live runs and ${VIEWERS} viewers (target: p99 under ${TARGET_MS} ms)`,
  );
  const alone = await phase("all reading", pid());

  // Between them they watch every run, and then stop reading from their connections.
  const slow = Array.from({ length: SLOW_VIEWERS }, () => connectViewer(url, token));
  await Promise.all([...numbers].map(([id, number]) => watch(slow[number % SLOW_VIEWERS] as Viewer, id)));
  for (const { socket } of slow) (socket.io.engine.transport as unknown as { ws: { pause(): void } }).ws.pause();
  const withSlow = await phase(`with ${SLOW_VIEWERS} more that have stopped reading`, pid());
  for (const { socket } of [...viewers, ...slow]) socket.close();
  return alone && withSlow;
}).finally(far.close);
process.exit(met ? 0 : 1);
