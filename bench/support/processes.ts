import { readFileSync } from "node:fs";

// These read Linux's /proc.

const TICKS_PER_SECOND = 100;

export function residentMegabytes(pid: number): number {
  return (Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1]) * 1024) / 1e6;
}

function statOf(pid: number): number[] {
  return readFileSync(`/proc/${pid}/stat`, "utf8")
    .replace(/^.*\) /, "")
    .split(" ")
    .map(Number);
}

export function parentOf(pid: number): number {
  return statOf(pid)[1] ?? 0;
}

/** What a process has used, with its children, the living and the dead. */
export function cpuSeconds(pid: number): number {
  const children = readFileSync(`/proc/${pid}/task/${pid}/children`, "utf8").match(/\d+/g) ?? [];
  const own = statOf(pid)
    .slice(11, 15)
    .reduce((sum, ticks) => sum + ticks, 0);
  return own / TICKS_PER_SECOND + children.reduce((sum, child) => sum + cpuSeconds(Number(child)), 0);
}
