import {
  type FetchLike,
  INTERNAL_ERROR,
  isJSONRPCRequest,
  StreamableHTTPClientTransport,
} from "@modelcontextprotocol/client";
import { LIMITS } from "@/server/contract/limits";
import { limitedFetch } from "../../http/fetch";
import type { Address } from "./target";

/** The longest time-out that a tool can have. Each request is cut short by its own. */
const LONGEST_SECONDS = 3600;

const sendOnce = limitedFetch({ timeoutSeconds: LONGEST_SECONDS, maxBytes: LIMITS.mcpMessageBytes });

/** Declines the standing stream of notices, which we would not read. A GET that resumes an answer does go. */
const fetchAnswers: FetchLike = async (url, init) =>
  init?.method === "GET" && !new Headers(init.headers).has("last-event-id")
    ? new Response(null, { status: 405 })
    : sendOnce(url, init);

export class HttpTransport extends StreamableHTTPClientTransport {
  constructor({ url, headers }: Address) {
    super(new URL(url), { fetch: fetchAnswers, requestInit: { headers } });
  }

  /** Left alone, the SDK would wait out the time-out for an answer whose stream has already ended. */
  override send(...[message, options]: Parameters<StreamableHTTPClientTransport["send"]>): Promise<void> {
    if (!isJSONRPCRequest(message) || !message.method.startsWith("tools/")) return super.send(message, options);
    const error = {
      code: INTERNAL_ERROR,
      message: `The answer broke off, or was longer than ${LIMITS.mcpMessageBytes} bytes.`,
    };
    // A request that has had its answer ignores this one.
    const onRequestStreamEnd = (): void => this.onmessage?.({ jsonrpc: "2.0", id: message.id, error });
    return super.send(message, { ...options, onRequestStreamEnd });
  }
}
