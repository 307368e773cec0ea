import { fileURLToPath } from "node:url";

/** @type {import("next").NextConfig} */
export default {
  poweredByHeader: false,
  devIndicators: false,
  agentRules: false,
  allowedDevOrigins: ["127.0.0.1"],
  images: { unoptimized: true },
  turbopack: { root: fileURLToPath(new URL(".", import.meta.url)) },
  // `npm test` checks types. Doing it again here would only slow the first start.
  typescript: { ignoreBuildErrors: true },
  experimental: {
    preloadEntriesOnStart: false,
    // An installed package may be read-only, so Next must write nothing beside its build.
    isrFlushToDisk: false,
    // Pages are rendered for each request only for their nonce. They hold no data, so the browser may keep them.
    staleTimes: { dynamic: 300 },
  },
};
