const SHORTEST_REST_MS = 200;
/** Reading takes at most a quarter of the time, however large the answer has grown. */
const REST_PER_MS_TAKEN = 3;

export type Throttle = { request: () => void; stop: () => void };

/** Reads at once when rested. Any number of requests in the meantime lead to one more read. */
export function throttle(read: () => Promise<void>, shortestRestMs = SHORTEST_REST_MS): Throttle {
  let wanted = false;
  let busy = false;
  async function drain(): Promise<void> {
    busy = true;
    while (wanted) {
      wanted = false;
      const began = Date.now();
      await read();
      const rest = Math.max(shortestRestMs, (Date.now() - began) * REST_PER_MS_TAKEN);
      await new Promise((resolve) => setTimeout(resolve, rest));
    }
    busy = false;
  }
  return {
    request() {
      wanted = true;
      if (!busy) void drain();
    },
    stop() {
      wanted = false;
    },
  };
}
