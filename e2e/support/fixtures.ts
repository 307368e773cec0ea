import { type BrowserContext, test as base, expect, type Page } from "@playwright/test";
import { type ConsoleServer, startConsoleServer, startOnSharedCluster } from "./console-server";

export { expect };

export const ADMIN = { name: "Admin", email: "admin@example.com", password: "correct horse battery staple" };

/** Chromium reports a refused or failed request as a console error; tests cause those on purpose. */
const REQUEST_NOISE = /^Failed to load resource: (net::|.* status of (4\d\d|503))|^WebSocket connection to .* failed/;

type Installation = { file: string; server: ConsoleServer; cookies?: Awaited<ReturnType<BrowserContext["cookies"]>> };

type TestFixtures = {
  /** Whether the server runs its own Postgres, as it does for a new user. */
  privatePostgres: boolean;
  installation: Installation;
  /** One server for each spec file, so the tests of a file share its data. */
  watchbill: ConsoleServer;
  /** The test's `page`, signed in as the first admin. */
  adminPage: Page;
  /** Must be empty when the test ends. A test that expects an error removes it. */
  consoleErrors: string[];
};

async function signInAsAdmin(context: BrowserContext, { url, setupLink }: ConsoleServer) {
  const headers = { origin: url };
  const token = setupLink && new URL(setupLink).searchParams.get("token");
  if (token && (await context.request.post(`${url}/api/auth/setup`, { headers, data: { token, ...ADMIN } })).ok())
    return;
  // An earlier test in the file made the admin through the page.
  const data = { email: ADMIN.email, password: ADMIN.password };
  await expect(await context.request.post(`${url}/api/auth/sign-in/email`, { headers, data })).toBeOK();
}

export const test = base.extend<TestFixtures, { slot: { current?: Installation } }>({
  slot: [
    // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
    async ({}, use) => {
      const slot: { current?: Installation } = {};
      await use(slot);
      await slot.current?.server.dispose();
    },
    { scope: "worker" },
  ],

  privatePostgres: [false, { option: true }],

  installation: async ({ slot, privatePostgres }, use, testInfo) => {
    if (slot.current?.file !== testInfo.file) {
      await slot.current?.server.dispose();
      const start = privatePostgres ? startConsoleServer : startOnSharedCluster;
      slot.current = { file: testInfo.file, server: await start() };
    }
    const { server } = slot.current;
    await use(slot.current);
    if (testInfo.status !== testInfo.expectedStatus) await testInfo.attach("server log", { body: server.logs() });
  },

  watchbill: ({ installation }, use) => use(installation.server),

  baseURL: ({ watchbill }, use) => use(watchbill.url),

  adminPage: async ({ installation, context, page }, use) => {
    // Sign-in is rate-limited, so the tests of a file share one session for as long as it lasts.
    await context.addCookies(installation.cookies ?? []);
    const session = await context.request.get("/api/v1/session");
    if (!session.ok() || (await session.json()).user === null) {
      await signInAsAdmin(context, installation.server);
      installation.cookies = await context.cookies();
    }
    await use(page);
  },

  consoleErrors: [
    async ({ context }, use) => {
      const errors: string[] = [];
      context.on("weberror", (error) => errors.push(String(error.error())));
      context.on("console", (message) => {
        if (message.type() === "error" && !REQUEST_NOISE.test(message.text())) errors.push(message.text());
      });
      await use(errors);
      expect(errors, "errors in the browser's console").toEqual([]);
    },
    { auto: true },
  ],
});
