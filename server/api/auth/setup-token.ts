import { createHmac } from "node:crypto";

/** Derived, not stored, so that every replica and every restart prints the same link. It is void once an admin exists. */
export function setupToken(secret: string): string {
  return createHmac("sha256", secret).update("watchbill first admin").digest("base64url");
}
