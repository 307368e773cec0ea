import type { Page } from "@playwright/test";
import { startTlsProxy } from "@/tests/support/tls-proxy";
import { type ConsoleServer, startOnSharedCluster } from "./support/console-server";
import { ADMIN, expect, test } from "./support/fixtures";
import { holdRefund, replaceYaml } from "./support/screens";

let proxy: Awaited<ReturnType<typeof startTlsProxy>>;
let server: ConsoleServer;
test.beforeAll(async () => {
  test.setTimeout(180_000);
  proxy = await startTlsProxy();
  server = await startOnSharedCluster({ WATCHBILL_PUBLIC_URL: proxy.url, WATCHBILL_TRUST_PROXY: "loopback" });
  proxy.forwardTo(server.url);
});
test.afterAll(async () => {
  proxy.close();
  await server.dispose();
});
// An empty base keeps the usual server from being started.
test.use({ ignoreHTTPSErrors: true, baseURL: "" });

/** The event also comes for a violation that a script catches, which the browser's console does not show. */
async function recordViolations(page: Page) {
  const violations: string[] = [];
  await page.exposeFunction("violated", (what: string) => violations.push(what));
  await page.addInitScript(() => {
    document.addEventListener("securitypolicyviolation", ({ effectiveDirective, blockedURI }) => {
      Reflect.get(window, "violated")(`${effectiveDirective} ${blockedURI}`);
    });
  });
  return violations;
}

test("behind a TLS proxy, the console works and breaks no rule of its policy", async ({ page }) => {
  test.slow();
  const violations = await recordViolations(page);
  await page.goto(server.setupLink ?? "");
  for (const [label, value] of Object.entries({ Name: ADMIN.name, Email: ADMIN.email, Password: ADMIN.password })) {
    await page.getByLabel(label).fill(value);
  }
  await page.getByRole("button", { name: "Create admin" }).click();
  await expect(page.getByRole("region", { name: "Get started" })).toBeVisible();

  await page.getByRole("link", { name: /^Inbox/ }).click();
  await expect(page).toHaveURL(`${proxy.url}/inbox`);
  const { runId } = await holdRefund(server, 5000);
  await expect(page.getByRole("article")).toContainText("args.amount > 1000");

  await page.getByRole("button", { name: /^Account:/ }).click();
  await page.getByRole("menuitemradio", { name: "Dark" }).click();
  await expect(page.locator("html")).toHaveAttribute("data-theme", "dark");

  await page.goto(`${proxy.url}/`);
  await expect(page.locator(".recharts-surface").first()).toBeVisible();

  await page.goto(`${proxy.url}/policies?new=1`);
  await page.getByRole("radio", { name: "YAML" }).click();
  await replaceYaml(page, "kind: Policy\nname: typed\nrules: []");
  await expect(page.locator(".cm-editor")).toHaveCSS("display", "flex");
  await page.getByRole("button", { name: "Save", exact: true }).click();
  await expect(page.locator("[data-sonner-toaster]")).toHaveCSS("position", "fixed");

  const links = await page.getByRole("navigation", { name: "Main" }).getByRole("link").all();
  const places = await Promise.all(links.map((link) => link.getAttribute("href")));
  expect(places).toContain("/runs");
  for (const path of [...places, "/launch", `/runs/${runId}`, "/tools?new=1"]) {
    await page.goto(proxy.url + path);
    await expect(page.getByRole("heading", { level: 1 }).first()).toBeVisible();
  }
  expect(violations).toEqual([]);
});

test("markup that reached a page could run no script", async ({ page, consoleErrors }) => {
  const violations = await recordViolations(page);
  await page.route(`${proxy.url}/sign-in`, async (route) => {
    const response = await route.fetch();
    const markup = `<script>window.ran = 1</script><svg onload="window.ran = 2"></svg></body>`;
    await route.fulfill({ response, body: (await response.text()).replace("</body>", markup) });
  });
  await page.goto(`${proxy.url}/sign-in`);
  await expect.poll(() => violations.toSorted()).toEqual(["script-src-attr inline", "script-src-elem inline"]);
  expect(await page.evaluate(() => Reflect.get(window, "ran"))).toBeUndefined();
  for (const error of consoleErrors.splice(0)) expect(error).toMatch("Content Security Policy");
});

test("each page has a nonce of its own, which the request cannot choose", async ({ request }) => {
  const nonces = new Set<string | undefined>();
  for (const path of ["/", "/", "/no-such-page"]) {
    const headers = { "x-nonce": "chosen", "content-security-policy": "script-src 'nonce-chosen'" };
    const response = await request.get(proxy.url + path, { headers });
    const policy = response.headers()["content-security-policy"] ?? "";
    const nonce = /script-src 'nonce-([^']{22,})' 'strict-dynamic';/.exec(policy)?.[1];
    nonces.add(nonce);
    const scripts = (await response.text()).match(/<script[^>]*>/g);
    expect(scripts?.filter((tag) => !tag.includes(`nonce="${nonce}"`))).toEqual([]);
    expect(policy).toContain("frame-ancestors 'none'");
    expect(response.headers()).toMatchObject({
      "cache-control": expect.stringContaining("no-store"),
      "strict-transport-security": "max-age=31536000",
      "referrer-policy": "same-origin",
      "permissions-policy": expect.stringContaining("camera=()"),
    });
  }
  expect(nonces.size).toBe(3);
  expect((await request.get(`${proxy.url}/runs/`, { maxRedirects: 0 })).headers().location).toBe("/runs");
  expect((await request.post(`${proxy.url}/`, { data: "a body" })).status()).toBe(405);
  expect((await fetch(`${server.url}/health`)).headers.get("content-security-policy")).toMatch("default-src 'none'");
});
