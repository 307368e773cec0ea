import http, { type IncomingMessage } from "node:http";
import https from "node:https";
import type { Headers } from "./headers";
import { checkedDialling } from "./link-local";
import { realAddress } from "./sample-address";
import { explainNetworkError, SendError } from "./send-error";

const CONNECT_TIMEOUT_MS = 10_000;

/**
 * A request that crosses the server's closing of an idle connection has an unknown outcome. Common servers close after
 * two seconds or more, so we let go first. The time-out does nothing to a connection that is in use.
 */
const POOL = { keepAlive: true, timeout: 1000 };
const plainPool = new http.Agent(POOL);
const securePool = new https.Agent(POOL);

export type Outbound = {
  url: URL;
  headers: Headers;
  /** Unless it is given: POST with a body, GET without. */
  method?: string;
  /** JSON, unless the headers say otherwise. */
  body?: string | Buffer;
  /** It has no effect, so it goes again when a kept connection turns out to be closed. */
  repeatable?: boolean;
  /** For a caller whose signal sets no deadline. It covers the answer too. */
  timeoutSeconds?: number;
};

/**
 * Sends a request, at most once unless it is repeatable, and follows no redirect. Once connected, only the signal and
 * the time-out limit the wait; they also close the connection while the response is being read. Rejects with a SendError.
 */
export function send(outbound: Outbound, signal: AbortSignal): Promise<IncomingMessage> {
  return new Promise((resolve, reject) => {
    if (signal.aborted) throw new SendError("The request was stopped before it was sent.");
    const url = realAddress(outbound.url);
    if (!/^https?:$/.test(url.protocol)) throw new SendError("Only http and https are spoken.", { lasting: true });
    const secure = url.protocol === "https:";
    const request = (secure ? https : http).request(url, {
      agent: secure ? securePool : plainPool,
      ...checkedDialling(url.hostname),
      method: outbound.method ?? (outbound.body === undefined ? "GET" : "POST"),
      headers: {
        "user-agent": "watchbill",
        "accept-encoding": "identity",
        ...(outbound.body !== undefined && { "content-type": "application/json" }),
        ...outbound.headers,
      },
    });

    let sent = false;
    let answered = false;
    let mayRepeat = outbound.repeatable;
    let connectTimer: NodeJS.Timeout | undefined;
    const timedOut = (): void => void request.destroy(Object.assign(new Error(), { code: "ETIMEDOUT" }));
    const deadline = outbound.timeoutSeconds && setTimeout(timedOut, outbound.timeoutSeconds * 1000).unref();
    const abort = (): void => void request.destroy(new Error("it was stopped"));
    signal.addEventListener("abort", abort);

    request.once("socket", (socket) => {
      if (!request.reusedSocket) {
        connectTimer = setTimeout(timedOut, CONNECT_TIMEOUT_MS);
        socket.once(secure ? "secureConnect" : "connect", () => {
          clearTimeout(connectTimer);
          sent = true;
        });
      } else if (socket.writable) {
        sent = true;
      } else {
        // The pool can hand out a connection that is already closing. No byte has left, so another one is safe.
        mayRepeat = false;
        resolve(send(outbound, signal));
        request.destroy();
      }
    });
    request.once("response", (response) => {
      mayRepeat = false;
      answered = true;
      resolve(response);
    });
    request.on("error", (error: NodeJS.ErrnoException) => {
      const stale = request.reusedSocket && (error.code === "ECONNRESET" || error.code === "EPIPE");
      if (stale && mayRepeat) resolve(send(outbound, signal));
      else reject(explainNetworkError(error, outbound.url, sent));
      mayRepeat = false;
    });
    request.once("close", () => {
      clearTimeout(connectTimer);
      clearTimeout(deadline);
      signal.removeEventListener("abort", abort);
      if (!answered) reject(new SendError(`${outbound.url.host} closed the connection without answering.`, { sent }));
    });
    request.end(outbound.body);
  });
}
