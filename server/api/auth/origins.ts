import type { IncomingHttpHeaders } from "node:http";
import type { ApiSettings } from "../settings";

const LOOPBACK_NAME = /^(localhost|127(\.\d{1,3}){3}|\[::1\])$/;

type Site = Pick<ApiSettings, "publicUrl" | "publicUrlIsDefault">;

/** Whether a browser sent this for a page that is not ours. Programs send neither header, and pass. */
export function isCrossSite(headers: IncomingHttpHeaders, { publicUrl, publicUrlIsDefault }: Site): boolean {
  if (headers.origin === undefined) {
    const site = headers["sec-fetch-site"];
    return site === "cross-site" || site === "same-site";
  }
  if (!URL.canParse(headers.origin)) return true;
  const origin = new URL(headers.origin);
  const ours = new URL(publicUrl);
  if (origin.origin === ours.origin) return false;
  if (!publicUrlIsDefault) return true;
  // The port counts: browsers share cookies between the ports of a host, and another port is another program.
  return !(origin.host === headers.host || (LOOPBACK_NAME.test(origin.hostname) && origin.port === ours.port));
}

export function crossSiteMessage({ publicUrl }: Site): string {
  return `Requests from other sites are refused. Open Watchbill at ${publicUrl}, or set WATCHBILL_PUBLIC_URL to the address that you use.`;
}
