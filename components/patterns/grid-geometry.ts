/** `pitch` is from one cell to the next, and `side` what is drawn of it. */
export type Grid = { count: number; columns: number; pitch: number; side: number; height: number };

const AIMED_HEIGHT = 260;
const PITCH = { least: 2, most: 22 };

export function gridFor(count: number, width: number): Grid {
  const pitch = Math.min(PITCH.most, Math.max(PITCH.least, Math.floor(Math.sqrt((width * AIMED_HEIGHT) / count))));
  const columns = Math.max(1, Math.floor(width / pitch));
  const side = pitch < 4 ? pitch : pitch - Math.ceil(pitch / 10);
  return { count, columns, pitch, side, height: Math.ceil(count / columns) * pitch };
}

export function cornerOf({ columns, pitch }: Grid, position: number): { x: number; y: number } {
  return { x: (position % columns) * pitch, y: Math.floor(position / columns) * pitch };
}

export function positionAt({ count, columns, pitch }: Grid, x: number, y: number): number | null {
  const column = Math.floor(x / pitch);
  const position = Math.floor(y / pitch) * columns + column;
  return column >= 0 && column < columns && position >= 0 && position < count ? position : null;
}

/**
 * An SVG path through the cells that have this letter, which a dashed stroke turns into squares. Neighbours in a row
 * share one line, so 50,000 cells are a few hundred lines.
 */
export function pathThrough(grid: Grid, statuses: string, letter: string): string {
  let path = "";
  for (let start = statuses.indexOf(letter); start >= 0; ) {
    let end = start + 1;
    while (statuses[end] === letter && end % grid.columns !== 0) end += 1;
    const { x, y } = cornerOf(grid, start);
    path += `M${x} ${y + grid.side / 2}h${(end - start - 1) * grid.pitch + grid.side}`;
    start = statuses.indexOf(letter, end);
  }
  return path;
}
