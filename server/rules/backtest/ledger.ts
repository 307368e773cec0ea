import type { Limit } from "@/server/contract/policy";
import { decimalSum } from "../expression/decimals";
import type { Claim } from "../limits";

type Account = { total: number; uses: { at: number; amount: number }[]; expired: number };

/** What replayed calls have taken of each limit. They must come in the order of their times. */
export class Ledger {
  private readonly accounts = new Map<Limit, Map<string, Account>>();

  used(claim: Claim, at: number): number {
    const account = this.accountOf(claim);
    const since = at - (claim.limit.windowSeconds ?? Infinity) * 1000;
    for (let use = account.uses[account.expired]; use && use.at <= since; use = account.uses[++account.expired]) {
      account.total = decimalSum(account.total, -use.amount);
    }
    if (account.expired > account.uses.length / 2) {
      account.uses = account.uses.slice(account.expired);
      account.expired = 0;
    }
    return account.total;
  }

  take(claim: Claim, at: number): void {
    const account = this.accountOf(claim);
    account.total = decimalSum(account.total, claim.amount);
    if (claim.limit.windowSeconds) account.uses.push({ at, amount: claim.amount });
  }

  forgetRun(runId: string): void {
    for (const [{ per }, byScope] of this.accounts) if (per === "run") byScope.delete(runId);
  }

  private accountOf({ limit, scope }: Claim): Account {
    const known = this.accounts.get(limit)?.get(scope);
    if (known) return known;
    const account: Account = { total: 0, uses: [], expired: 0 };
    this.accounts.set(limit, (this.accounts.get(limit) ?? new Map<string, Account>()).set(scope, account));
    return account;
  }
}
