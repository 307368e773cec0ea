import fc from "fast-check";
import { expect, test } from "vitest";
import { gridFor, pathThrough, positionAt } from "./grid-geometry";

test("a click anywhere on what is drawn for a status lands on a step with that status, and none is left out", () => {
  const statusLists = fc.string({ unit: fc.constantFrom("s", "f"), minLength: 1, maxLength: 400, size: "max" });
  const drawnRightly = fc.property(statusLists, fc.integer({ min: 20, max: 1200 }), (statuses, width) => {
    const grid = gridFor(statuses.length, width);
    const drawn = [];
    for (const line of pathThrough(grid, statuses, "f").matchAll(/M(\S+) (\S+?)h(\d+)/g)) {
      const [x, y, length] = line.slice(1).map(Number);
      for (let along = 0; along < length; along += grid.pitch) drawn.push(positionAt(grid, x + along, y));
    }
    expect(drawn).toEqual([...statuses].flatMap((letter, position) => (letter === "f" ? position : [])));
  });
  fc.assert(drawnRightly, { seed: 1 });
});

test("the largest map fits a phone's screen, and the space after its last cell is no cell", () => {
  const grid = gridFor(50_000, 330);
  expect(grid.height).toBeLessThan(700);
  expect(positionAt(grid, 329, grid.height - 1)).toBeNull();
});
