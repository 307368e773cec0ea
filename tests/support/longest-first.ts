import { basename } from "node:path";
import { BaseSequencer, type TestSpecification } from "vitest/node";

/** They sit out real timers or start many processes. Begun last, one would hold up the end while the cores idle. */
const LONGEST = ["chaos", "telemetry", "replicas", "ladder", "provider-outages", "cli", "a2a", "sdk-python", "boot"];

function rank({ moduleId }: TestSpecification) {
  const place = LONGEST.indexOf(basename(moduleId, ".test.ts"));
  return place < 0 ? LONGEST.length : place;
}

/** Vitest orders files by their last times. A new checkout has none, and a file's size says little. */
export class LongestFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]) {
    return (await super.sort(files)).sort((a, b) => rank(a) - rank(b));
  }
}
