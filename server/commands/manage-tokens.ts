import { type Actor, type CallerRole, can } from "@/server/contract/access";
import type { CreatedToken, NewToken, Token } from "@/server/contract/accounts";
import { badInput, WatchbillError } from "@/server/contract/errors";
import { DAY_SECONDS } from "@/server/contract/time";
import { gateUserProblems } from "@/server/rules/check-request";
import { isWithin } from "@/server/rules/roles";
import { currentRegistry } from "@/server/store/registry";
import { deleteToken, findToken, listTokens, mintToken } from "@/server/store/tokens";

/** `viaToken` is the stored token that the request came with, if any. */
type Holder = { id: string; role: CallerRole; actor: Actor; viaToken: Token | null };

export function visibleTokens(holder: Holder): Promise<Token[]> {
  return listTokens(can(holder.role, "configure") ? undefined : holder.id);
}

async function roleFor({ role, agent }: NewToken): Promise<CallerRole> {
  if (!agent) {
    if (role && role !== "agent") return role;
    throw badInput({ path: role ? "agent" : "role", message: "is required: give either role or agent" });
  }
  if (role && role !== "agent") throw badInput({ path: "role", message: "does not go with agent" });
  const problems = gateUserProblems(agent, await currentRegistry());
  if (problems.length > 0) throw badInput(...problems);
  return "agent";
}

export async function createToken(request: NewToken, maker: Holder): Promise<CreatedToken> {
  const { name, agent = null, expiresInDays } = request;
  const role = await roleFor(request);
  if (!isWithin(role, maker.role)) {
    throw new WatchbillError(
      "FORBIDDEN",
      `The ${role} role may do more than yours (${maker.role}), so you cannot give it to a token.`,
    );
  }
  // Otherwise a token could escape its own expiry by making another.
  const makerExpiry = maker.viaToken?.expiresAt;
  const makerSeconds = makerExpiry ? (Date.parse(makerExpiry) - Date.now()) / 1000 : Infinity;
  const lifetime = Math.min((expiresInDays ?? Infinity) * DAY_SECONDS, makerSeconds);
  const seconds = lifetime === Infinity ? null : Math.max(1, Math.floor(lifetime));
  const { id, key } = await mintToken({ name, role, agent, seconds }, maker.actor);
  const token = await findToken(id);
  if (!token) throw new WatchbillError("CONFLICT", "The token expired or was revoked as it was being made.");
  return { ...token, token: key };
}

export async function revokeToken(id: string, holder: Holder): Promise<void> {
  const token = await findToken(id);
  if (!token || (token.owner.id !== holder.id && !can(holder.role, "configure"))) {
    throw new WatchbillError("NOT_FOUND", "There is no such token.");
  }
  if (holder.viaToken && holder.viaToken.id !== id && !isWithin(token.role, holder.role)) {
    throw new WatchbillError("FORBIDDEN", "A token cannot revoke one that may do more than itself.");
  }
  await deleteToken(token, holder.actor);
}
