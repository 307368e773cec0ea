import { type Payment, runNameOf } from "./plan";

/** One request that reached a tool. It is written down before the tool answers, or fails to. */
export type Entry = Payment & { tool: string; key: string; at: number };

/** What the tools have really done, by run. */
export class Ledger {
  private readonly entries = new Map<string, Entry[]>();

  add(tool: string, key: string, { ref, amount }: Payment): Entry {
    const entry = { tool, key, ref, amount, at: performance.now() };
    this.entries.set(runNameOf(ref), [...this.of(runNameOf(ref)), entry]);
    return entry;
  }

  of(runName: string): Entry[] {
    return this.entries.get(runName) ?? [];
  }
}
