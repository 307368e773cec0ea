import { appendFileSync } from "node:fs";
import { StdioServerTransport, serveStdio } from "@modelcontextprotocol/server/stdio";
import { createDesk, type McpHandler, says } from "./mcp-desk";

// Started as: mcp-program.ts handshake|stateless JOURNAL [stubborn]. Each start and each call is a line of the journal.
const [era, journal = "", manner] = process.argv.slice(2);
const note = (entry: object) => appendFileSync(journal, `${JSON.stringify({ pid: process.pid, ...entry })}\n`);

const handlers: Record<string, McpHandler> = {
  echo: ({ args }) => says(JSON.stringify(args)),
  surroundings: () => says(JSON.stringify({ env: process.env, argv: process.argv.slice(4), cwd: process.cwd() })),
  die: () => process.exit(1),
  hang: () => new Promise(() => {}),
};

const tools = new Map(
  Object.entries(handlers).map(([name, answer]) => {
    const handler: McpHandler = (call, context) => {
      note(call);
      return answer(call, context);
    };
    return [name, { name, inputSchema: { type: "object" as const }, handler }];
  }),
);

note({});
if (manner === "stubborn") {
  process.on("SIGTERM", () => {});
  setTimeout(() => process.exit(1), 120_000);
}
if (era === "stateless") serveStdio(() => createDesk(tools), { legacy: "reject" });
else await createDesk(tools).connect(new StdioServerTransport());
