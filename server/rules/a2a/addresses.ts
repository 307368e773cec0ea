import type { A2aConnector } from "@/server/contract/a2a";
import type { Card, Entrance } from "./read-card";

const CARD_PATHS = [".well-known/agent-card.json", ".well-known/agent.json"];

/** Loopback, a wildcard, a private range, or a name that only a container's or a cluster's own DNS knows. */
const INNER_HOST =
  /^([^.]+|(0|10|127)(\.\d+){3}|(192\.168|169\.254|172\.(1[6-9]|2\d|3[01]))(\.\d+){2}|.+\.(localhost|local|internal|svc))$/;

/** It means something only on the machine, or in the network, where the agent runs. */
export function isInner({ hostname }: URL): boolean {
  return hostname.startsWith("[") ? /^\[(::1?\]|f[cde])/.test(hostname) : INNER_HOST.test(hostname);
}

function pathOf(url: URL): string {
  return url.pathname.replace(/\/+$/, "");
}

export function isCardAddress(url: string): boolean {
  return new URL(url).pathname.endsWith(".json");
}

/** Where the card may be, in order. One marked `shared` is at the host's root, and may be another agent's. */
export function cardAddresses(given: string): { url: URL; shared: boolean }[] {
  const url = new URL(given);
  if (isCardAddress(given)) return [{ url, shared: false }];
  const under = (base: string, shared: boolean): { url: URL; shared: boolean }[] =>
    CARD_PATHS.map((path) => ({ url: new URL(`${url.origin}${base}/${path}${url.search}`), shared }));
  return [...under(pathOf(url), false), ...(pathOf(url) ? under("", true) : [])];
}

export function advertises({ entrances }: Card, given: string): boolean {
  return entrances.some(({ url }) => url && pathOf(new URL(url)) === pathOf(new URL(given)));
}

/** The entrance that suits the overrides best. */
export function entranceFor({ entrances }: Card, { endpoint, protocolVersion }: A2aConnector): Entrance | undefined {
  const fit = ({ url, version }: Entrance): number =>
    2 * Number(endpoint && url ? pathOf(new URL(url)) === pathOf(new URL(endpoint)) : false) +
    Number(version === protocolVersion);
  return entrances.toSorted((a, b) => fit(b) - fit(a))[0];
}

/** `foreign` means that only the card names its origin, so no credentials may go there. */
export type Destination = { url: string; foreign: boolean; warning: string | null };

export function destinationOf(connector: A2aConnector, advertised: string | null): Destination {
  const sure = (url: string): Destination => ({ url, foreign: false, warning: null });
  if (connector.endpoint) return sure(connector.endpoint);
  if (!advertised) return sure(connector.url.replace(/\.well-known\/[^/]+\.json/, ""));
  const [given, named] = [new URL(connector.url), new URL(advertised)];
  if (named.origin === given.origin) return sure(advertised);
  if (!isInner(named) && named.hostname !== given.hostname) {
    const warning = `The card sends tasks to another host, ${named.origin}. Credentials go there only if you set ${advertised} as the endpoint.`;
    return { url: advertised, foreign: true, warning };
  }
  const url = `${given.origin}${named.pathname}${named.search}`;
  const warning = `The card advertises ${advertised}, which may work only inside the agent's container or behind its proxy. Watchbill calls ${url} instead; set the endpoint if that is wrong.`;
  return { url, foreign: false, warning };
}
