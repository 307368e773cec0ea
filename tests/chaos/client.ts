import { setTimeout as sleep } from "node:timers/promises";
import { type Cluster, TOKEN } from "./cluster";

const TIMEOUT_MS = 3000;
const RETRY_MS = 100;

export type Client = ReturnType<typeof balancedClient>;

/**
 * Takes the replicas in turn, as a load balancer would, and sends a request again until one of them answers it. So a
 * request that was given up on may still be carried out, by a frozen replica when it wakes.
 */
export function balancedClient({ replicas }: Cluster, stop: AbortSignal) {
  let turn = 0;
  return async (path: string, body?: object) => {
    for (let place = turn++, tries = 1; ; place++, tries++) {
      stop.throwIfAborted();
      try {
        const response = await fetch(`${replicas[place % replicas.length].url}/api/v1${path}`, {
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
      }
      await sleep(RETRY_MS);
    }
  };
}

class Refused extends Error {}
