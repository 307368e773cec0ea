import { tooMany } from "@/server/contract/errors";
import { countAttempt, forgiveAttempt } from "@/server/store/login-attempts";

const WINDOW_MS = 5 * 60_000;

/**
 * Runs a check of a password. The attempt is counted first and forgiven if it succeeds, so that guesses sent all at
 * once count too.
 */
export async function throttled<Result>(
  address: string,
  email: string,
  attempt: () => Promise<Result>,
): Promise<Result> {
  // Narrowest first, so that one address cannot use up an account's allowance and lock its owner out elsewhere.
  const allowances = [
    { key: `pair ${address} ${email}`, max: 10 },
    { key: `account ${email}`, max: 50 },
    { key: `address ${address}`, max: 100 },
  ];
  for (const { key, max } of allowances) {
    const { count, resetsAt } = await countAttempt(key, WINDOW_MS);
    if (count <= max) continue;
    throw tooMany("Too many wrong passwords.", Math.max(1, Math.ceil((resetsAt.getTime() - Date.now()) / 1000)));
  }
  const result = await attempt();
  await forgiveAttempt(allowances.map(({ key }) => key));
  return result;
}
