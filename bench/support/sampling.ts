import { cpus, loadavg } from "node:os";

export type Spread = { samples: number; p50: number; p95: number; p99: number; max: number };

/** By nearest rank, so each figure is a value that was measured. */
export function spreadOf(values: number[]): Spread {
  const sorted = values.toSorted((a, b) => a - b);
  const at = (share: number): number => sorted[Math.ceil(share * sorted.length) - 1] ?? Number.NaN;
  return { samples: sorted.length, p50: at(0.5), p95: at(0.95), p99: at(0.99), max: at(1) };
}

/** Takes `count` samples, and keeps `atOnce` of them under way. */
export async function sample<Result>(
  count: number,
  atOnce: number,
  take: (index: number) => Promise<Result>,
): Promise<Result[]> {
  const results: Result[] = [];
  let next = 0;
  async function work(): Promise<void> {
    while (next < count) results.push(await take(next++));
  }
  await Promise.all(Array.from({ length: atOnce }, work));
  return results;
}

export function describeMachine(): string {
  return `Node ${process.version}, ${cpus().length} x ${cpus()[0]?.model}, load ${loadavg()[0]?.toFixed(1)}`;
}
