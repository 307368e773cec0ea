import { expect, test } from "vitest";
import { revealHidden } from "./hidden-characters";

function shown(text: string, kind: "value" | "prose") {
  return revealHidden(text, kind)
    .map((stretch) => stretch.text)
    .join("|");
}

test("names direction overrides everywhere, and joiners only in values", () => {
  expect(shown("a\u202Eb\u200Dc\n", "prose")).toBe("a|U+202E|b\u200Dc\n");
  expect(shown("a\u202Eb\u200Dc\n", "value")).toBe("a|U+202E|b|U+200D|c\n");
});

test("a flood is still named in full, in a bounded number of pieces", () => {
  const flood = "\u202E".repeat(5000);
  expect(revealHidden(flood, "value").length).toBeLessThan(500);
  expect(shown(flood, "value").match(/U\+202E/g)).toHaveLength(5000);
});
