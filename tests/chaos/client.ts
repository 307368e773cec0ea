import { setTimeout as sleep } from "node:timers/promises";
import { type Cluster, TOKEN } from "./cluster";

const TIMEOUT_MS = 8000;
const RETRY_MS = 100;

export type Client = ReturnType<typeof balancedClient>;

/**
 * Asks the less busy replica, as a load balancer would, and then each in turn until one answers. So a request that was
 * given up on may still be carried out, by a frozen replica when it wakes.
 */
export function balancedClient({ replicas }: Cluster, stop: AbortSignal) {
  const pending = replicas.map(() => 0);
  let turn = 0;
  return async (path: string, body?: object) => {
    const first = pending[0] === pending[1] ? turn++ : pending.indexOf(Math.min(...pending));
    for (let tries = 1; ; tries++) {
      stop.throwIfAborted();
      const place = (first + tries - 1) % replicas.length;
      pending[place]++;
      try {
        const response = await fetch(`${replicas[place].url}/api/v1${path}`, {
          method: body ? "POST" : "GET",
          headers: { authorization: `Bearer ${TOKEN}`, "content-type": "application/json" },
          body: body && JSON.stringify(body),
          signal: AbortSignal.timeout(TIMEOUT_MS * tries),
        });
        const answer = await response.json();
        if (response.ok || response.status === 409) return answer;
        if (response.status < 500 && response.status !== 429) throw new Refused(`${path}: ${JSON.stringify(answer)}`);
      } catch (error) {
        if (error instanceof Refused) throw error;
      } finally {
        pending[place]--;
      }
      await sleep(RETRY_MS * Math.min(tries, 10));
    }
  };
}

class Refused extends Error {}
