import type { ReactNode } from "react";
import type { Pattern } from "@/server/contract/run-request";

/** `dots` holds "x,y" pairs. */
const SHAPES: Record<Pattern, { lines: string; dots: string }> = {
  delegate: { lines: "M8 10h16", dots: "8,10 24,10" },
  broadcast: { lines: "M7 10h18M7 10l18-7M7 10l18 7", dots: "7,10 25,3 25,10 25,17" },
  debate: { lines: "M4 4l12 12 12-6-12-6L4 16", dots: "4,4 4,16 16,4 16,16 28,10" },
  pipeline: { lines: "M4 10h24", dots: "4,10 16,10 28,10" },
  map_reduce: { lines: "M3 10h26L16 3 3 10l13 7 13-7", dots: "3,10 16,3 16,10 16,17 29,10" },
  voting: { lines: "M6 3h21M6 10h9M6 17h14", dots: "6,3 6,10 6,17" },
  saga: { lines: "M4 5h24v5q0 6-6 6H5m3-3-3 3 3 3", dots: "4,5 16,5 28,5" },
};

export function PatternGlyph({ pattern }: { pattern: Pattern }): ReactNode {
  const { lines, dots } = SHAPES[pattern];
  return (
    <svg viewBox="0 0 32 20" aria-hidden="true" className="h-5 w-8 shrink-0">
      <path d={lines} fill="none" stroke="currentColor" strokeWidth={1.25} strokeLinecap="round" opacity={0.6} />
      {dots.split(" ").map((dot) => (
        <circle key={dot} r={2.25} transform={`translate(${dot})`} fill="currentColor" />
      ))}
    </svg>
  );
}
