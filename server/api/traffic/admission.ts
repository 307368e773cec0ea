import { createHash } from "node:crypto";
import type { IncomingMessage } from "node:http";
import { LRUCache } from "lru-cache";
import { LIMITS } from "@/server/contract/limits";
import { type Caller, type Credentials, type Identify, keyOfCaller } from "../auth/callers";
import type { ApiSettings } from "../settings";
import { type AddressOf, addressReader } from "./client-address";
import { Rate } from "./rate";

/** Each is counted apart, so that a flood of wrong tokens does not fail a health check from the same address. */
type Lane = "api" | "pages" | "sockets" | "health";

const CREDENTIALS_KEPT = 20_000;

/** Holds requests to their rates: by token or user, and by address until it is known who is asking. */
export class Admission {
  readonly addressOf: AddressOf;
  private readonly callers: Rate;
  private readonly strangers: Rate;
  /** Says only whose allowance to use before the database is asked. It lets nobody in. */
  private readonly lastSeenAs = new LRUCache<string, string>({ max: CREDENTIALS_KEPT });

  constructor(
    { rateLimit, trustedProxies }: Pick<ApiSettings, "rateLimit" | "trustedProxies">,
    readonly identify: Identify,
  ) {
    this.addressOf = addressReader(trustedProxies);
    this.callers = new Rate(rateLimit, "for one token or user");
    this.strangers = new Rate(rateLimit && LIMITS.strangerRequestsPerSecond, "from one address, before sign-in");
  }

  countStranger(req: IncomingMessage, lane: Lane): void {
    this.strangers.take(`${lane} ${this.addressOf(req)}`);
  }

  /** For further calls that ride on a request or a socket that has been admitted. */
  count(req: IncomingMessage, caller: Caller | null, calls: number): void {
    if (caller) this.callers.take(keyOfCaller(caller), calls);
    else this.strangers.take(`api ${this.addressOf(req)}`, calls);
  }

  /** Counts first, so that a refusal costs no query. */
  async admit(req: IncomingMessage, credentials: Credentials): Promise<Caller | null> {
    const presented = createHash("sha256")
      .update(credentials.token === undefined ? `cookie ${credentials.cookie}` : `token ${credentials.token}`)
      .digest("base64");
    const known = this.lastSeenAs.get(presented);
    const address = known ? null : `api ${this.addressOf(req)}`;
    if (known) this.callers.take(known);
    else if (address) this.strangers.take(address);

    const caller = await this.identify(credentials);
    if (!caller) this.lastSeenAs.delete(presented);
    else if (address) {
      this.lastSeenAs.set(presented, keyOfCaller(caller));
      this.strangers.giveBack(address);
      this.callers.take(keyOfCaller(caller));
    }
    return caller;
  }
}
