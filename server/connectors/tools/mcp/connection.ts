import { setTimeout as sleep } from "node:timers/promises";
import { type CallToolResult, Client, type Tool } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { LIMITS } from "@/server/contract/limits";
import { SendError } from "../../http/send-error";
import type { ToolRequest } from "../types";
import { toSendError } from "./failure";
import { HttpTransport } from "./http-transport";
import type { Target } from "./target";

const CONNECT_TIMEOUT_MS = 60_000;
/** Some programs of the handshake revisions ignore the question of which revision they speak. */
const PROGRAM_PROBE_MS = 10_000;
const FAREWELL_MS = 1000;
/** The caller's signal is the time-out. The SDK's own cannot be switched off. */
const NEVER_MS = 2 ** 31 - 1;
const STDERR_CHARS = 64_000;

export type Listing = { server: { name: string; version: string } | undefined; protocolVersion: string; tools: Tool[] };

/** One session with a server, or one running program. Whatever fails here fails with a SendError. */
export class Connection {
  readonly ready: Promise<void>;
  ended = false;
  /** The start of what a program wrote to its standard error, which is where it says why it cannot run. */
  stderr = "";
  readonly #client: Client;
  readonly #transport: HttpTransport | StdioClientTransport;

  constructor(private readonly target: Target) {
    this.#client = new Client(
      { name: "watchbill", version: "1" },
      {
        versionNegotiation: { mode: "auto", probe: "command" in target ? { timeoutMs: PROGRAM_PROBE_MS } : {} },
        // To fulfil a request for input, the SDK sends the call again.
        inputRequired: { autoFulfill: false },
        listMaxPages: LIMITS.mcpListPages,
      },
    );
    this.#client.onclose = (): void => {
      this.ended = true;
    };
    this.#transport = "url" in target ? new HttpTransport(target) : this.#programTransport(target);
    this.ready = this.#client.connect(this.#transport, { timeout: CONNECT_TIMEOUT_MS }).catch((error: unknown) => {
      this.ended = true;
      throw this.#explainStart(error);
    });
  }

  #programTransport(program: Exclude<Target, { url: string }>): StdioClientTransport {
    // It uses no shell, and of our environment passes on only the likes of PATH and HOME.
    const transport = new StdioClientTransport({ ...program, stderr: "pipe", maxBufferSize: LIMITS.mcpMessageBytes });
    transport.stderr?.on("data", (piece: Buffer) => {
      if (this.stderr.length < STDERR_CHARS) this.stderr += piece.toString();
    });
    // Only the first close waits for the program to end, and the SDK may have made that one itself.
    const close = transport.close.bind(transport);
    let closing: Promise<void> | undefined;
    transport.close = (): Promise<void> => (closing ??= close());
    return transport;
  }

  #explainStart(error: unknown): SendError {
    const { target } = this;
    if ("url" in target) return toSendError(error);
    if (error instanceof Error && "code" in error && error.code === "ENOENT") {
      const folder = target.cwd ? `, or no folder "${target.cwd}"` : "";
      return new SendError(`There is no program "${target.command}"${folder}. Its arguments go in args.`);
    }
    const said = this.stderr.trim() && ` It wrote: ${this.stderr}`;
    return new SendError(`The program did not start as an MCP server. ${toSendError(error).message}${said}`);
  }

  async list(signal: AbortSignal): Promise<Listing> {
    const client = this.#client;
    const { tools } = await client
      .listTools(undefined, { signal, timeout: NEVER_MS, cacheMode: "bypass" })
      .catch((error: unknown) => Promise.reject(toSendError(error)));
    return { server: client.getServerVersion(), protocolVersion: client.getNegotiatedProtocolVersion() ?? "", tools };
  }

  async call(tool: Tool, { args, idempotencyKey }: ToolRequest, signal: AbortSignal): Promise<CallToolResult> {
    if (this.ended || signal.aborted) throw new SendError("The server stopped before the call was sent.");
    const { name, inputSchema } = tool;
    const params = { name, arguments: args, _meta: { "watchbill/idempotencyKey": idempotencyKey } };
    // Given no definition, the SDK sends a call again after a header mismatch. Given an output schema, it reports a
    // result that does not fit as a refusal, though the tool has run.
    const toolDefinition = { name, inputSchema };
    const options = { signal, timeout: NEVER_MS, toolDefinition, headers: { "idempotency-key": idempotencyKey } };
    return this.#client.callTool(params, options).catch((error: unknown) => Promise.reject(toSendError(error)));
  }

  /** Never fails. A program has its input closed, then gets SIGTERM, then SIGKILL. */
  async close(): Promise<void> {
    const transport = this.#transport;
    if (transport instanceof HttpTransport) {
      await Promise.race([transport.terminateSession().catch(() => {}), sleep(FAREWELL_MS, null, { ref: false })]);
    }
    await transport.close();
    // The SDK asks a second, short-lived copy of a program for its revision, and has ended it once this settles.
    await Promise.race([this.ready.catch(() => {}), sleep(2 * FAREWELL_MS, null, { ref: false })]);
  }
}
