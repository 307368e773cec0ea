import fc from "fast-check";
import { expect, test } from "vitest";
import { report } from "@/tests/support/prose";
import { RepeatedText } from "./repeated-text";

function longestRepeat(pieces: string[]) {
  const text = new RepeatedText();
  return Math.max(
    ...pieces.map((piece) => {
      text.add(piece);
      return text.repeatedChars;
    }),
  );
}

test("a long text of similar lines is new throughout, even when it is written out three times", () => {
  const lines = report(500);
  expect(longestRepeat([...lines, ...lines, ...lines])).toBeLessThan(200);
});

test("any passage that comes again and again is found, however it is cut into pieces", () => {
  const property = fc.property(
    fc.string({ minLength: 1, maxLength: 900, size: "max" }),
    fc.integer({ min: 1, max: 300 }),
    (passage, size) => {
      const text = passage.repeat(Math.ceil(8000 / passage.length));
      const pieces = Array.from({ length: Math.ceil(text.length / size) }, (_, at) =>
        text.slice(at * size, (at + 1) * size),
      );
      expect(longestRepeat(pieces)).toBeGreaterThanOrEqual(text.length - 3 * passage.length - 40);
    },
  );
  fc.assert(property, { seed: 1, numRuns: 100 });
});
