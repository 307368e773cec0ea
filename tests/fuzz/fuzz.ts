import fc from "fast-check";
import { expect, test } from "vitest";
import { WatchbillError } from "@/server/contract/errors";
import { isStorable, type Json, jsonFault } from "@/server/contract/values";

/** `npm run fuzz` sets both. */
const SETTINGS = { seed: Number(process.env.FUZZ_SEED ?? 1), numRuns: Number(process.env.FUZZ_RUNS ?? 200) };

export function fuzz<Value>(name: string, values: fc.Arbitrary<Value>, check: (value: Value) => unknown) {
  const property = fc.asyncProperty(values, async (value) => void (await check(value)));
  test(name, () => fc.assert(property, { ...SETTINGS, includeErrorInReport: true }), SETTINGS.numRuns * 500);
}

const AWKWARD = [
  ..."\0\t\n\r \"'\\\u0085\u00a0\u2028\ufeff\ud83d",
  "\ude00",
  "😀",
  "İ",
  "ß",
  "__proto__",
  "constructor",
  "toString",
];

/** Text made of a format's own words, which gets further into a parser than noise does. */
export function textOf(...words: string[]) {
  const unit = fc.oneof(
    { weight: 8, arbitrary: fc.constantFrom("a", ...words) },
    fc.constantFrom(...AWKWARD),
    fc.string({ unit: "binary", maxLength: 2 }),
  );
  return fc.array(unit, { maxLength: 24, size: "max" }).map((units) => units.join(""));
}

/** Any value that `JSON.parse` could give, with these words among its keys and its texts. */
export function jsonOf(...words: string[]): fc.Arbitrary<Json> {
  const word = fc.constantFrom(...words, "toString", "valueOf", "__proto__", "length");
  const leaf = fc.oneof(
    word,
    textOf(),
    fc.integer({ min: -1, max: 3 }),
    fc.double(),
    fc.constantFrom(null, true, false),
  );
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      leaf,
      fc.array(tie("value"), { maxLength: 3 }),
      fc.dictionary(word, tie("value"), { maxKeys: 4 }),
    ),
  }));
  return value.map((any) => JSON.parse(JSON.stringify(any)));
}

export const storableJson = fc
  .oneof(fc.jsonValue({ maxDepth: 3 }), jsonOf("a", "null", "1", "~", "- x", "a: b", "#"))
  .map((value): Json => JSON.parse(JSON.stringify(value)))
  .filter((value) => jsonFault(value) === null);

/** A good text with a few pieces cut out or put in. */
export function damaged(good: fc.Arbitrary<string>, ...words: string[]) {
  const edit = fc.tuple(fc.noBias(fc.nat()), fc.nat(6), fc.constantFrom("", ...words, ...AWKWARD));
  return fc.tuple(good, fc.array(edit, { minLength: 1, maxLength: 3 })).map(([text, edits]) =>
    edits.reduce((edited, [place, cut, added]) => {
      const at = place % (edited.length + 1);
      return edited.slice(0, at) + added + edited.slice(at + cut);
    }, text),
  );
}

export const cuts = fc.array(fc.noBias(fc.nat()), { maxLength: 30, size: "max" });

/** Where each piece starts and ends. None is empty. */
export function piecesOf(length: number, places: number[]) {
  const ends = [...new Set([...places.map((place) => place % (length + 1)), length])]
    .filter(Boolean)
    .sort((a, b) => a - b);
  return ends.map((end, index) => [ends[index - 1] ?? 0, end] as const);
}

/** Null when the input was refused as the caller's fault. Any other error is a crash. */
export function unlessRefused<Value>(read: () => Value): Value | null {
  try {
    return read();
  } catch (error) {
    if (!(error instanceof WatchbillError)) throw error;
    expect([error.code, error.message]).toEqual(["BAD_REQUEST", expect.stringMatching(/\w/)]);
    return null;
  }
}

export const storableText = (...words: string[]) => textOf(...words).filter(isStorable);
