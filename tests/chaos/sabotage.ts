import { readFile } from "node:fs/promises";
import { join } from "node:path";
import type { Plugin } from "esbuild";
import { packageRoot } from "@/server/boot/package-root";

type Patch = { file: string; find: string; put: string };

/** How to take each protection out of the bundle under test. The product has no switch for any of them. */
export const PROTECTIONS = {
  /** Writes are sent again like any other call. */
  "single-send": [{ file: "server/rules/call-state.ts", find: 'effect !== "write" && attempts', put: "attempts" }],
  /** `escalate` is treated as `approve`. */
  approval: [
    { file: "server/engine/gate/propose.ts", find: 'call.judgement?.verdict === "escalate"', put: "false" },
    { file: "server/engine/gate/authorize.ts", find: 'judgement.verdict === "escalate"', put: "false" },
  ],
  /** A write that repeats an earlier one passes for a new one. */
  "repeat-check": [{ file: "server/rules/repeats.ts", find: 'call.effect === "read" || call.repeatable', put: "true" }],
  /** A worker drops what it cannot store, and /health does not say that the database is full. */
  "full-disk": [
    { file: "server/engine/drivers/worker.ts", find: "!isOutage(error)", put: "true" },
    { file: "server/engine/jobs/engine.ts", find: 'database.type === "unwritable"', put: "false" },
  ],
  /** Some events take their number and are not stored. */
  "whole-log": [
    {
      file: "server/store/run-change.ts",
      find: "this.events.push(event);",
      put: 'if (type !== "run.continued" && type !== "turn.interrupted") this.events.push(event);',
    },
  ],
} satisfies Record<string, Patch[]>;

export type Protection = keyof typeof PROTECTIONS;

export function sabotage(protections: Protection[]): Plugin {
  const patches: Patch[] = protections.flatMap((name) => PROTECTIONS[name]);
  return {
    name: "sabotage",
    setup(build) {
      const unused = new Set(patches);
      build.onLoad({ filter: /\.ts$/ }, async ({ path }) => {
        const wanted = patches.filter(({ file }) => join(packageRoot, file) === path);
        if (wanted.length === 0) return undefined;
        let contents = await readFile(path, "utf8");
        for (const patch of wanted) {
          if (contents.split(patch.find).length === 2) unused.delete(patch);
          contents = contents.replace(patch.find, patch.put);
        }
        return { contents, loader: "ts" };
      });
      build.onEnd(() => ({
        errors: [...unused].map(({ file, find }) => ({ text: `${file} no longer holds exactly one "${find}".` })),
      }));
    },
  };
}
