import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";

const root = fileURLToPath(new URL("../..", import.meta.url));

export default defineConfig({
  root,
  resolve: { alias: [{ find: /^@\//, replacement: root }] },
  test: {
    include: ["tests/interop/**/*.test.ts"],
    globalSetup: ["tests/interop/environments.ts", "tests/support/global-setup.ts"],
    reporters: ["verbose"],
    testTimeout: 240_000,
    hookTimeout: 240_000,
    expect: { poll: { timeout: 120_000, interval: 100 } },
  },
});
