import { fileURLToPath } from "node:url";

const SECURITY_HEADERS = [
  // A framed inbox could be used to trick someone into approving.
  { key: "Content-Security-Policy", value: "frame-ancestors 'none'; base-uri 'none'; object-src 'none'" },
  { key: "X-Content-Type-Options", value: "nosniff" },
  // The set-up link carries its token in the address.
  { key: "Referrer-Policy", value: "same-origin" },
];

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
  experimental: { preloadEntriesOnStart: false },
  headers: async () => [{ source: "/:path*", headers: SECURITY_HEADERS }],
};
