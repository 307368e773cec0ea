export type Figure = {
  name: string;
  /** A percentage, or a difference of two. NaN when there was nothing to measure. */
  value: number;
  heldOut?: number;
  cases?: number;
  target?: { atLeast: number } | { atMost: number };
};

export type Case = { heldOut: boolean };

export function mean(values: number[]): number {
  return values.reduce((sum, value) => sum + value, 0) / values.length;
}

export function share<Item extends Case>(
  name: string,
  cases: Item[],
  counts: (item: Item) => boolean,
  target?: Figure["target"],
): Figure {
  const percent = (items: Item[]): number => 100 * mean(items.map((item) => Number(counts(item))));
  const heldOut = percent(cases.filter((item) => item.heldOut));
  return { name, value: percent(cases), heldOut, cases: cases.length, target };
}

export function isMet({ value, target }: Figure): boolean {
  if (!target) return true;
  return "atLeast" in target ? value >= target.atLeast : value <= target.atMost;
}

function row(name: string, numbers: string[], verdict: string): string {
  return `${name.padEnd(58)}${numbers.map((cell) => cell.padStart(10)).join("")}   ${verdict}`.trimEnd();
}

function decimal(value = Number.NaN): string {
  return Number.isNaN(value) ? "" : value.toFixed(1);
}

export function table(title: string, figures: Figure[]): string {
  const rows = figures.map((figure) => {
    const { name, value, heldOut, cases, target } = figure;
    const wanted = target && ("atLeast" in target ? `at least ${target.atLeast}` : `at most ${target.atMost}`);
    const verdict = wanted ? `${wanted}: ${isMet(figure) ? "met" : "MISSED"}` : "";
    return row(`  ${name}`, [decimal(value), decimal(heldOut), String(cases ?? "")], verdict);
  });
  return [row(title, ["all, %", "held out", "cases"], "target"), ...rows, ""].join("\n");
}
