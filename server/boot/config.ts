import { isIPv6 } from "node:net";
import { resolve } from "node:path";
import envPaths from "env-paths";
import { z } from "zod";
import { addressReader } from "@/server/api/traffic/client-address";
import { signerFor } from "@/server/connectors/notifiers/webhook";
import { LIMITS } from "@/server/contract/limits";
import { StartError } from "./start-error";

const MIN_KEY_LENGTH = 24;
const LOG_LEVELS = ["trace", "debug", "info", "warn", "error", "fatal", "silent"] as const;
const PORT_RULE = "must be a whole number from 0 to 65535";
const ORIGIN_RULE = "must be an http or https address with no path, such as https://watchbill.example.com";
const PROXY_RULE = "must be addresses or ranges with commas between, such as loopback or 10.0.0.0/8";
/** Any lower, and the longest tRPC batch could never pass. */
const LEAST_RATE = LIMITS.callsPerBatch / LIMITS.burstSeconds;
const RATE_RULE = `must be a whole number from ${LEAST_RATE} up, or 0 for no limit`;

function isProxyList(proxies: string[]): boolean {
  try {
    // Other servers take a number for a count of hops. Here it would be read as an address.
    return Boolean(addressReader(proxies)) && !proxies.some((proxy) => /^\d+$/.test(proxy));
  } catch {
    return false;
  }
}

function isOrigin(text: string): boolean {
  const url = URL.parse(text);
  return url !== null && /^https?:$/.test(url.protocol) && url.href === `${url.origin}/`;
}

const key = z.string().min(MIN_KEY_LENGTH, `must be ${MIN_KEY_LENGTH} characters or more`);

// No message quotes a value: several of these hold passwords.
const environment = z.object({
  HOST: z.union([z.ipv6(), z.hostname()], "must be a host name or an IP address").default("127.0.0.1"),
  PORT: z.string().regex(/^\d+$/, PORT_RULE).transform(Number).pipe(z.number().max(65535, PORT_RULE)).default(3000),
  DATABASE_URL: z
    .string()
    .regex(/^postgres(ql)?:\/\//, "must look like postgresql://user:password@host:5432/database")
    .optional(),
  LOG_LEVEL: z.enum(LOG_LEVELS, `must be one of ${LOG_LEVELS.join(", ")}`).default("info"),
  WATCHBILL_DATA_DIR: z.string().default(() => envPaths("watchbill", { suffix: "" }).data),
  WATCHBILL_SECRET: key.optional(),
  WATCHBILL_ADMIN_TOKEN: key.regex(/^[!-~]*$/, "must be printable ASCII with no spaces").optional(),
  WATCHBILL_PUBLIC_URL: z
    .string()
    .refine(isOrigin, ORIGIN_RULE)
    .transform((text) => new URL(text).origin)
    .optional(),
  WATCHBILL_TRUST_PROXY: z
    .string()
    .transform((text) => text.split(",").map((proxy) => proxy.trim()))
    .refine(isProxyList, PROXY_RULE)
    .default([]),
  WATCHBILL_RATE_LIMIT: z
    .string()
    .regex(/^\d{1,9}$/, RATE_RULE)
    .transform(Number)
    .refine((rate) => rate === 0 || rate >= LEAST_RATE, RATE_RULE)
    .default(LIMITS.requestsPerSecond),
  WATCHBILL_ALLOW_STDIO: z.enum(["0", "1"], "must be 1 or 0").optional(),
  SUPERVISOR_ESCALATION_WEBHOOK: z.url({ protocol: /^https?$/, error: "must be an http or https address" }).optional(),
  SUPERVISOR_ESCALATION_WEBHOOK_SECRET: z
    .string()
    .trim()
    .refine(signerFor, "must be plain text, or whsec_ followed by base64")
    .optional(),
});

export type Config = {
  host: string;
  port: number;
  databaseUrl: string | undefined;
  logLevel: (typeof LOG_LEVELS)[number];
  dataDir: string;
  secret: string | undefined;
  adminToken: string | undefined;
  publicUrl: string | undefined;
  trustedProxies: string[];
  rateLimit: number;
  allowStdio: boolean;
  webhook: { url: string; secret: string | undefined } | undefined;
};

export function readConfig(variables: Record<string, string | undefined>): Config {
  // Compose files and service managers pass an unset variable as an empty one.
  const parsed = environment.safeParse(Object.fromEntries(Object.entries(variables).filter(([, value]) => value)));
  if (!parsed.success) {
    throw new StartError(
      `${parsed.error.issues.map((issue) => `${issue.path.join("")} ${issue.message}`).join("; ")}.`,
    );
  }
  const env = parsed.data;
  const { SUPERVISOR_ESCALATION_WEBHOOK: url, SUPERVISOR_ESCALATION_WEBHOOK_SECRET: secret } = env;
  if (secret && !url) {
    throw new StartError("SUPERVISOR_ESCALATION_WEBHOOK_SECRET must come with SUPERVISOR_ESCALATION_WEBHOOK.");
  }
  return {
    host: env.HOST,
    port: env.PORT,
    databaseUrl: env.DATABASE_URL,
    logLevel: env.LOG_LEVEL,
    dataDir: resolve(env.WATCHBILL_DATA_DIR),
    secret: env.WATCHBILL_SECRET,
    adminToken: env.WATCHBILL_ADMIN_TOKEN,
    publicUrl: env.WATCHBILL_PUBLIC_URL,
    trustedProxies: env.WATCHBILL_TRUST_PROXY,
    rateLimit: env.WATCHBILL_RATE_LIMIT,
    allowStdio: env.WATCHBILL_ALLOW_STDIO === "1",
    webhook: url ? { url, secret } : undefined,
  };
}

/** The address at which a browser on this machine reaches a listener. */
export function localUrl(host: string, port: number): string {
  if (host === "0.0.0.0" || host === "::") return localUrl("127.0.0.1", port);
  return new URL(`http://${isIPv6(host) ? `[${host}]` : host}:${port}`).origin;
}
