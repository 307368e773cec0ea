import { createHmac, createPrivateKey, createPublicKey, hkdfSync, type KeyObject, sign } from "node:crypto";
import type { SignedHead } from "@/server/contract/audit";
import { type FixedPart, fixedText, formatHead, type Link } from "@/server/rules/audit/chain";

/** Node takes an Ed25519 seed only in this PKCS #8 wrapping (RFC 8410). */
const PKCS8_PREFIX = Buffer.from("302e020100300506032b657004220420", "hex");

type Keys = { proving: Buffer; signing: KeyObject; publicKey: string };

let derived: Keys | undefined;

export function deriveAuditKeys(master: Buffer): void {
  const keyFor = (use: string): Buffer => Buffer.from(hkdfSync("sha256", master, "", `watchbill audit ${use}`, 32));
  const signing = createPrivateKey({
    format: "der",
    type: "pkcs8",
    key: Buffer.concat([PKCS8_PREFIX, keyFor("head")]),
  });
  const { x = "" } = createPublicKey(signing).export({ format: "jwk" });
  derived = { proving: keyFor("proof"), signing, publicKey: Buffer.from(x, "base64url").toString("hex") };
}

function keys(): Keys {
  if (!derived) throw new Error("The secrets are not unlocked.");
  return derived;
}

export function auditPublicKey(): string {
  return keys().publicKey;
}

export function proofOf(entry: FixedPart): string {
  return createHmac("sha256", keys().proving).update(fixedText(entry)).digest("hex");
}

export function signHead(link: Link): SignedHead {
  const head = formatHead(link);
  return { head, signature: sign(null, Buffer.from(head), keys().signing).toString("hex") };
}
