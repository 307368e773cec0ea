const COLOURS = ["var(--color-info)", "var(--color-ink)", "var(--color-faint)"];
const DASHES = [undefined, "6 3", "2 3", "8 3 2 3"];

/** Green, amber and red mean states, so lines are told apart by the other colours and by their dashes. */
export function lineStyle(index: number): { stroke?: string; strokeDasharray?: string; strokeWidth: number } {
  return { stroke: COLOURS[index % COLOURS.length], strokeDasharray: DASHES[index % DASHES.length], strokeWidth: 1.5 };
}
