// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are placeholders for secrets
import fc from "fast-check";
import { expect, test } from "vitest";
import { withSecrets } from "@/server/connectors/secret-values";
import { httpUrlSchema } from "@/server/contract/connector-parts";
import { resourceSchema } from "@/server/contract/resources";
import { draftFromCard } from "../a2a/draft-agent";
import { hideCredentials } from "./in-resource";
import { SecretNamer } from "./secret-namer";

const RANDOM = "Zk3vQ9mB2xT7nLp4Rw8sYc1D";
const HEX = "9aa3d95b3bc440fa88ea12eaa4456161";

function hide<Connector extends object>(connector: Connector) {
  const namer = new SecretNamer(new Map(), new Set());
  const hidden = hideCredentials({ name: "it", connector }, namer.keep).connector;
  return { hidden, secrets: namer.added, values: [...namer.added.values()] };
}

test.each<[object, string]>([
  [{ headers: { Authorization: "Basic dTpw" } }, "Basic dTpw"],
  [{ headers: { "Proxy-Authorization": "x y" } }, "x y"],
  [{ headers: { "Ocp-Apim-Subscription-Key": "abc" } }, "abc"],
  [{ headers: { apikey: "abc" } }, "abc"],
  [{ headers: { Cookie: "a=b" } }, "a=b"],
  [{ headers: { "X-Session-Id": "abc" } }, "abc"],
  [{ headers: { "X-Upstream": "Bearer abc" } }, "Bearer abc"],
  [{ headers: { "X-Honeycomb": RANDOM } }, RANDOM],
  [{ env: { PGPASSWORD: "hunter two" } }, "hunter two"],
  [{ env: { AWS_SECRET_ACCESS_KEY: "/abc/def" } }, "/abc/def"],
  [{ env: { DATABASE_URL: "postgres://app:pw@db/shop" } }, "postgres://app:pw@db/shop"],
  [{ env: { HEADERS: '{"Authorization": "Bearer abc"}' } }, '{"Authorization": "Bearer abc"}'],
  [{ env: { TOPIC_WEBHOOK_URL: "https://h.test/topic" } }, "https://h.test/topic"],
  [{ url: "https://h.test/a?v=1&api_key=a%2Bb&x=2" }, "a%2Bb"],
  [{ url: "https://h.test/api/run?code=abc==" }, "abc=="],
  [{ url: "https://h.test/a?tavilyApiKey=abc" }, "abc"],
  [{ url: `https://h.test/mcp/s/${RANDOM}/mcp` }, RANDOM],
  [{ url: `https://h.test/bot12345:${RANDOM}/send` }, `bot12345:${RANDOM}`],
  [{ baseUrl: `https://h.test/v3/${HEX}` }, HEX],
  [{ endpoint: "https://h.test/?sig=abc" }, "abc"],
  [{ args: ["--api-key", "abc"] }, "abc"],
  [{ args: ["--token=abc"] }, "abc"],
  [{ args: ["-e", "GITHUB_TOKEN=abc"] }, "abc"],
  [{ args: ["--header", "Authorization: Bearer abc"] }, "Bearer abc"],
  [{ args: ["--config", '{"region":"eu","apiKey":"abc"}'] }, "abc"],
  [{ args: ["server", "postgresql://app:p@ss@db:5432/shop"] }, "p@ss"],
  [{ args: ["Server=db;Password=abc;Database=shop"] }, "abc"],
  [{ args: ["-c", "run --with sk-abcdefgh12345678abcd now"] }, "sk-abcdefgh12345678abcd"],
  [{ args: ["-c", "server --port 80 --token abc --verbose"] }, "abc"],
  [{ args: ["-c", `proxy --header "X-Api-Key: abc" https://h.test`] }, "abc"],
  [{ args: ["-c", "proxy -H Authorization:Bearer abcdefgh"] }, "abcdefgh"],
  [{ args: ["jdbc:sqlserver://db;user=app;password=abc"] }, "abc"],
  [{ args: [`https://${HEX}@h.test/1`] }, HEX],
  [{ command: "API_KEY=abc npx server" }, "abc"],
  [{ type: "email", username: HEX }, HEX],
  [{ options: { sources: [{ authentication: { type: "api_key", key: "abc" } }] } }, "abc"],
  [{ type: "webhook", url: "https://h.test/my-topic?x=1" }, "my-topic?x=1"],
  [{ type: "webhook", url: "https://eo1a2b.h.test" }, "https://eo1a2b.h.test"],
])("takes the credential out of %j, once", (connector, credential) => {
  const { hidden, values } = hide(connector);
  expect(values).toEqual([credential]);
  expect(JSON.stringify(hidden)).not.toContain(JSON.stringify(credential).slice(1, -1));
  expect(hide(hidden)).toMatchObject({ hidden, values: [] });
});

test.each<object>([
  { headers: { Accept: "application/json", "X-Tenant": "acme", "anthropic-beta": "interleaved-thinking-2025-05-14" } },
  { headers: { "OpenAI-Organization": `org-${RANDOM}`, "X-Account-Id": HEX, Authorization: "" } },
  {
    env: { NODE_ENV: "production", TOKEN_FILE: "/run/token", AUTH_MODE: "oauth", MAX_TOKENS: "4000", USE_AUTH: "true" },
  },
  { env: { ROOT: `/tmp/data-${RANDOM}/files`, DATABASE_URL: "postgres://app@db/shop", AUTHOR: "Someone" } },
  { baseUrl: "https://h.test/deployments/Meta-Llama-3-70B-Instruct?api-version=2024-10-21" },
  { baseUrl: `https://h.test/client/v4/accounts/${HEX}/ai/v1` },
  { url: "http://127.0.0.1:9000/GetCustomerOrdersV2Request?country_code=DE&sort_key=name" },
  { url: "https://sk-prod-eu-west-1-orders.h.test/refund" },
  { command: "/usr/bin/env", args: ["sh", "-c", "server --no-auth serve --token-file /run/token"] },
  { type: "email", username: "ops@example.com" },
  { args: ["-y", "@scope/server-filesystem", "--no-auth", "serve", "--auth", "--port=80", "/srv/files"] },
  { options: { max_tokens: 10, prompt_cache_key: "desk", stop: ["key=value"], user: RANDOM } },
])("leaves the ordinary settings of %j", (connector) => {
  expect(hide(connector)).toMatchObject({ hidden: connector, values: [] });
});

test("filling the secrets in gives back what was typed", () => {
  const pieces = [
    "https://",
    "u:p@",
    "h.test",
    "/",
    "?",
    "&",
    "key=",
    "--token",
    "Bearer ",
    ": ",
    '"',
    " ",
    "$&",
    "é",
    RANDOM,
  ];
  const text = fc.array(fc.constantFrom(...pieces), { maxLength: 12 }).map((parts) => parts.join(""));
  fc.assert(
    fc.property(text, fc.array(text, { maxLength: 4 }), (url, args) => {
      const { hidden, secrets } = hide({ url, args });
      expect(withSecrets(hidden, secrets)).toEqual({ url, args });
      expect(hide(hidden).values).toEqual([]);
    }),
    { seed: 1, numRuns: 500 },
  );
});

test("an address is still valid once its credentials are hidden", () => {
  const pieces = ["sk-abcdefgh12345678abcd", "h.test", ".", "/", "?", "#", "&", "key=", "--token ", ":80", HEX, RANDOM];
  const urls = fc.array(fc.constantFrom(...pieces), { maxLength: 8 }).map((parts) => `https://${parts.join("")}`);
  fc.assert(
    fc.property(urls, (url) => {
      fc.pre(httpUrlSchema.safeParse(url).success);
      expect(httpUrlSchema.safeParse(hide({ url }).hidden.url).success).toBe(true);
    }),
    { seed: 1, numRuns: 500 },
  );
});

test("an address at its longest is still valid with a placeholder in it", () => {
  const url = `${"https://h.test/".padEnd(1994, "a/")}?key=k`;
  const { hidden } = hide({ type: "http", url });
  expect(hidden.url.length).toBeGreaterThan(2000);
  expect(resourceSchema.safeParse({ kind: "Tool", name: "t", connector: hidden }).success).toBe(true);
});

test("a name is never one that holds another value, or that a resource is waiting for", () => {
  const { keep } = new SecretNamer(new Map([["h-key", "old"]]), new Set(["h-key-2"]));
  expect([keep("h Key", "old"), keep("h Key", "new"), keep("h Key", "new")]).toEqual(["h-key", "h-key-3", "h-key-3"]);
});

test("an agent's card cannot name one of our secrets in its address", () => {
  expect(() => draftFromCard({ name: "a", url: "https://h.test/?k=${secret:model-key}" })).toThrow("gives no http");
});
