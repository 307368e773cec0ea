import { addAbortListener } from "node:events";
import type { Listing } from "./connection";
import { type Lease, lease } from "./pool";
import type { Target } from "./target";

/** The opening goes on without us, so that a program that is slow to start is there for the next call. */
function opened({ connection }: Lease, signal: AbortSignal): Promise<void> {
  return new Promise((resolve, reject) => {
    const listener = addAbortListener(signal, () => reject(signal.reason));
    connection.ready.then(resolve, reject).finally(() => listener[Symbol.dispose]());
  });
}

/**
 * Asks the server for its tools as they are now, then hands over the connection. A listing has no effect, so it is what
 * finds out that a kept session has expired, and a call is never the thing to be sent again.
 */
export async function withListing<Result>(
  target: Target,
  signal: AbortSignal,
  use: (listing: Listing, held: Lease) => Result | Promise<Result>,
  mayReconnect = true,
): Promise<Result> {
  const held = await lease(target);
  try {
    await opened(held, signal);
    const listing = await held.connection.list(signal).catch((error: unknown) => {
      // A caller who has lost interest says nothing about the server. One who ran out of time does.
      if (!signal.aborted || signal.reason?.name === "TimeoutError") held.retire();
      if (held.reused && mayReconnect && !signal.aborted) return null;
      throw error;
    });
    return await (listing ? use(listing, held) : withListing(target, signal, use, false));
  } finally {
    held.release();
  }
}
