import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";

if (!process.env.WATCHBILL_LIVE_BASE_URL || !process.env.WATCHBILL_LIVE_MODEL) {
  console.error(
    "Set WATCHBILL_LIVE_BASE_URL and WATCHBILL_LIVE_MODEL to an OpenAI-compatible server and one of its models.",
  );
  process.exit(1);
}

const root = fileURLToPath(new URL("../..", import.meta.url));

export default defineConfig({
  root,
  resolve: { alias: [{ find: /^@\//, replacement: root }] },
  test: {
    include: ["tests/live/**/*.test.ts"],
    globalSetup: ["tests/support/global-setup.ts"],
    reporters: ["verbose"],
    testTimeout: 600_000,
    hookTimeout: 90_000,
    expect: { poll: { timeout: 180_000, interval: 250 } },
  },
});
