import type { IncomingMessage, ServerResponse } from "node:http";
import { isAPIError } from "better-auth/api";
import { acceptInvitation } from "@/server/commands/manage-invitations";
import { createFirstAdmin, notePasswordChange } from "@/server/commands/manage-users";
import { changePasswordSchema, setupSchema, signInSchema } from "@/server/contract/accounts";
import { badInput, WatchbillError } from "@/server/contract/errors";
import { acceptanceSchema } from "@/server/contract/invitations";
import { parseInput } from "@/server/rules/input-faults";
import type { Auth } from "@/server/store/auth";
import { noSuchRoute, sendJson } from "../http/messages";
import { withBody } from "../http/read-body";
import { isSameSecret } from "./same-secret";
import { setupToken } from "./setup-token";
import { throttled } from "./throttle";

type Exchange = { auth: Auth; secret: string; address: string; req: IncomingMessage; res: ServerResponse };

/** Each route answers with the headers that carry its cookies. */
type Route = (exchange: Exchange, body: unknown) => Promise<{ headers: Headers }>;

function cookieOf(req: IncomingMessage): Headers {
  return new Headers({ cookie: req.headers.cookie ?? "" });
}

async function startSession(auth: Auth, email: string, password: string): Promise<{ headers: Headers }> {
  try {
    return await auth.api.signInEmail({ body: { email, password }, returnHeaders: true });
  } catch (error) {
    if (isAPIError(error) && error.statusCode < 500)
      throw new WatchbillError("UNAUTHORIZED", "The email or the password is wrong.");
    throw error;
  }
}

const setUp: Route = async ({ auth, secret }, body) => {
  const { token, ...user } = parseInput(setupSchema, body);
  if (!isSameSecret(token, setupToken(secret))) {
    throw new WatchbillError(
      "FORBIDDEN",
      "This set-up link is not valid. Use the one that the server printed when it started.",
    );
  }
  await createFirstAdmin(user);
  return startSession(auth, user.email, user.password);
};

const join: Route = async ({ auth }, body) => {
  const acceptance = parseInput(acceptanceSchema, body);
  const { email } = await acceptInvitation(acceptance);
  return startSession(auth, email, acceptance.password);
};

const signIn: Route = ({ auth, address }, body) => {
  const { email, password } = parseInput(signInSchema, body);
  return throttled(address, email, () => startSession(auth, email, password));
};

const signOut: Route = ({ auth, req }) => auth.api.signOut({ headers: cookieOf(req), returnHeaders: true });

const changePassword: Route = async ({ auth, address, req }, body) => {
  const headers = cookieOf(req);
  const session = await auth.api.getSession({ headers });
  if (!session) throw new WatchbillError("UNAUTHORIZED", "Sign in to change your password.");
  const change = parseInput(changePasswordSchema, body);
  try {
    const changed = await throttled(address, session.user.email, () =>
      auth.api.changePassword({ body: change, headers, returnHeaders: true }),
    );
    await notePasswordChange(session.user);
    return changed;
  } catch (error) {
    if (isAPIError(error) && error.body?.code === "INVALID_PASSWORD")
      throw badInput({ path: "currentPassword", message: "is wrong" });
    throw error;
  }
};

const ROUTES = new Map([
  ["/api/auth/setup", setUp],
  ["/api/auth/accept-invitation", join],
  ["/api/auth/sign-in/email", signIn],
  ["/api/auth/sign-out", signOut],
  ["/api/auth/change-password", changePassword],
]);

export async function serveAuth(exchange: Exchange, path: string): Promise<void> {
  const { req, res } = exchange;
  const route = req.method === "POST" && ROUTES.get(path);
  if (!route) throw noSuchRoute(req.method, path);
  const { headers } = await withBody(req, null, (body) => route(exchange, body));
  res.setHeader("set-cookie", headers.getSetCookie());
  sendJson(res, 200, { ok: true });
}
