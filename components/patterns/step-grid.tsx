import { type KeyboardEvent, type MouseEvent, type ReactNode, useLayoutEffect, useRef, useState } from "react";
import { formatNumber } from "../ui/format";
import { CELL_STATES } from "./cell-states";
import { cornerOf, type Grid, gridFor, pathThrough, positionAt } from "./grid-geometry";

type StepGridProps = {
  label: string;
  /** What one cell is called. */
  noun: string;
  statuses: string;
  selected: number | null;
  onOpen: (position: number) => void;
};

function Ring({ grid, position, className }: { grid: Grid; position: number; className: string }): ReactNode {
  const { x, y } = cornerOf(grid, position);
  const side = grid.side + 2;
  return (
    <rect x={x - 1} y={y - 1} width={side} height={side} rx={1} fill="none" strokeWidth={2} className={className} />
  );
}

/** One cell a step, in a handful of elements whatever their number. Arrow keys move over it, and Enter opens a cell. */
export function StepGrid({ label, noun, statuses, selected, onOpen }: StepGridProps): ReactNode {
  const box = useRef<HTMLDivElement>(null);
  const [width, setWidth] = useState(0);
  useLayoutEffect(() => {
    const element = box.current;
    if (!element) return;
    const observer = new ResizeObserver(() => setWidth(element.clientWidth));
    observer.observe(element);
    setWidth(element.clientWidth);
    return () => observer.disconnect();
  }, []);

  const [cursor, setCursor] = useState<number | null>(null);
  // Apart from the keys' cursor, or a page that shifts under a resting pointer would move that.
  const [hovered, setHovered] = useState<number | null>(null);
  const grid = gridFor(statuses.length, width);
  const current = cursor ?? selected ?? 0;
  const marked = hovered ?? cursor;

  function describe(position: number): string {
    const state = CELL_STATES.find(({ letter }) => letter === statuses[position]);
    return `${noun} ${formatNumber(position + 1)}: ${state?.word.toLowerCase()}`;
  }
  function pointedAt({ currentTarget, clientX, clientY }: MouseEvent): number | null {
    const { left, top } = currentTarget.getBoundingClientRect();
    return positionAt(grid, clientX - left, clientY - top);
  }
  function onKeyDown(event: KeyboardEvent): void {
    const { columns, count } = grid;
    const moves: Record<string, number> = {
      ArrowLeft: -1,
      ArrowRight: 1,
      ArrowUp: -columns,
      ArrowDown: columns,
      Home: -count,
      End: count,
    };
    const move = moves[event.key];
    if (move) setCursor(Math.min(count - 1, Math.max(0, current + move)));
    else if (event.key === "Enter" || event.key === " ") onOpen(current);
    else return;
    setHovered(null);
    event.preventDefault();
  }

  const corner = cornerOf(grid, marked ?? current);
  return (
    <div
      ref={box}
      role="slider"
      tabIndex={0}
      aria-label={label}
      aria-valuemin={1}
      aria-valuemax={statuses.length}
      aria-valuenow={current + 1}
      aria-valuetext={describe(current)}
      className="relative cursor-pointer rounded-xs outline-offset-4"
      onKeyDown={onKeyDown}
      onFocus={() => setCursor(current)}
      onBlur={() => setCursor(null)}
      onMouseMove={(event) => setHovered(pointedAt(event))}
      onMouseLeave={() => setHovered(null)}
      onClick={(event) => {
        const position = pointedAt(event);
        if (position === null) return;
        setCursor(position);
        onOpen(position);
      }}
    >
      {width > 0 && (
        <svg aria-hidden="true" width="100%" height={grid.height} className="overflow-visible">
          <g strokeWidth={grid.side} strokeDasharray={`${grid.side} ${grid.pitch - grid.side}`}>
            {CELL_STATES.map(({ letter, colour }) => (
              <path key={letter} d={pathThrough(grid, statuses, letter)} stroke="currentColor" className={colour} />
            ))}
          </g>
          {selected !== null && <Ring grid={grid} position={selected} className="stroke-ink" />}
          {marked !== null && <Ring grid={grid} position={marked} className="stroke-muted" />}
        </svg>
      )}
      {marked !== null && (
        <span
          className="pointer-events-none absolute z-10 whitespace-nowrap rounded bg-ink px-1.5 py-0.5 text-surface text-xs tabular-nums"
          style={{
            top: corner.y - 26,
            ...(corner.x < width / 2 ? { left: corner.x } : { right: width - corner.x - grid.side }),
          }}
        >
          {describe(marked)}
        </span>
      )}
    </div>
  );
}
