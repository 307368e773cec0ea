import { randomUUID } from "node:crypto";
import type { A2aConnector } from "@/server/contract/a2a";
import { LIMITS } from "@/server/contract/limits";
import { type JsonObject, jsonFault } from "@/server/contract/values";
import { advertises, cardAddresses, destinationOf, entranceFor, isCardAddress } from "@/server/rules/a2a/addresses";
import { type Card, readCard } from "@/server/rules/a2a/read-card";
import { Redirected } from "../../http/fetch";
import { Redactor } from "../../redactor";
import type { SecretValues } from "../../secret-values";
import { agentWithSecrets } from "../agent-secrets";
import { Outage } from "../outage";
import { parseObject } from "../parse-object";
import { AgentError } from "../types";
import { Link, type Route } from "./link";
import { agentFetch, BRIEF, Declined, faultOf } from "./requests";

/** With a `fault` the card could be read, but the agent cannot be called as things are. */
export type Discovery = { card: Card | null; warnings: string[] } & (
  | { route: Route; fault: null }
  | { route: null; fault: AgentError }
);

/** An address may hold the agent's key, and is needed whole. */
function redactedCard(body: JsonObject, redactor: Redactor): Card | null {
  const card = readCard(redactor.object(body));
  return card && { ...card, entrances: readCard(body)?.entrances ?? [] };
}

async function findCard(connector: A2aConnector, secrets: SecretValues, signal: AbortSignal): Promise<Card | null> {
  const redactor = new Redactor(secrets);
  const get = agentFetch(connector, secrets, { ...BRIEF, maxBytes: LIMITS.a2aCardBytes });
  let obstacle: AgentError | undefined;
  for (const { url, shared } of cardAddresses(connector.url)) {
    try {
      const response = await get(url, { headers: { accept: "application/json", "a2a-version": "1.0" }, signal });
      const body = parseObject(await response.text());
      const card = body && !jsonFault(body) ? redactedCard(body, redactor) : null;
      if (card && (!shared || advertises(card, connector.url))) return card;
    } catch (error) {
      signal.throwIfAborted();
      const fault = await faultOf(error, redactor);
      if (!(fault instanceof Declined || error instanceof Redirected)) throw fault;
      if (!shared && (!(fault instanceof Declined) || fault.isAboutAccess)) obstacle ??= fault;
    }
  }
  if (obstacle && !connector.endpoint) throw obstacle;
  return null;
}

/** Asks after a task that cannot exist, which has no effect. Null if the answer shows that the version is spoken. */
async function probe(link: Link, signal: AbortSignal): Promise<AgentError | null> {
  try {
    await link.read(randomUUID(), signal);
    return null;
  } catch (error) {
    if (!(error instanceof AgentError) || error instanceof Outage) throw error;
    if (error instanceof Declined && error.isAboutAccess) throw error;
    return error instanceof Declined && error.reason === "TASK_NOT_FOUND" ? null : error;
  }
}

function isNoEndpoint(fault: AgentError): boolean {
  return fault instanceof Declined && (fault.reason === 404 || fault.reason === 405);
}

/** Reads the card, and checks what it claims against what the agent does. Throws an AgentError if it cannot be read. */
export async function discover(settings: A2aConnector, secrets: SecretValues, signal: AbortSignal): Promise<Discovery> {
  const connector = agentWithSecrets(settings, secrets);
  const redactor = new Redactor(secrets);
  const card = await findCard(connector, secrets, signal);
  const warnings: string[] = [];
  const unusable = (fault: AgentError): Discovery => ({ card, warnings, route: null, fault });
  const misconfigured = (message: string): Discovery => unusable(new AgentError("setup", redactor.text(message)));

  const entrance = card ? entranceFor(card, connector) : undefined;
  if (card && !entrance) return misconfigured("The card offers neither JSON-RPC nor HTTP+JSON.");
  if (!card && !connector.endpoint && isCardAddress(connector.url)) {
    return misconfigured(`There is no agent card at ${connector.url}.`);
  }
  const { url, foreign, warning } = destinationOf(connector, entrance?.url ?? null);
  if (warning && foreign && (connector.apiKey || connector.headers)) return misconfigured(warning);
  if (warning) warnings.push(redactor.text(warning));

  const claimed: Route = {
    url,
    binding: entrance?.binding ?? "JSONRPC",
    tenant: entrance?.tenant ?? "",
    version: connector.protocolVersion ?? entrance?.version ?? "1.0",
    streaming: card?.streaming ?? false,
  };
  const other: Route = { ...claimed, version: claimed.version === "1.0" ? "0.3" : "1.0" };
  try {
    const doubt = await probe(new Link(claimed, connector, secrets), signal);
    if (doubt && !connector.protocolVersion && !(await probe(new Link(other, connector, secrets), signal))) {
      const claim = entrance?.claimed ? `claims A2A ${claimed.version}` : "names no protocol version";
      if (card) warnings.push(`The card ${claim}, but the agent speaks ${other.version}, which Watchbill uses.`);
      return { card, warnings, route: other, fault: null };
    }
    if (doubt && (!card || (claimed.binding === "JSONRPC" && isNoEndpoint(doubt)))) {
      return misconfigured(`No A2A agent answers at ${url}. ${doubt.message}`);
    }
    // Some agents keep no tasks, and answer the probe badly though they take messages.
    if (doubt)
      warnings.push(`${redactor.text(url)} did not answer as an A2A ${claimed.version} agent does. ${doubt.message}`);
    return { card, warnings, route: claimed, fault: null };
  } catch (error) {
    if (error instanceof AgentError) return unusable(error);
    throw error;
  }
}

export async function openLink(connector: A2aConnector, secrets: SecretValues, signal: AbortSignal): Promise<Link> {
  const { route, fault } = await discover(connector, secrets, signal);
  if (fault) throw fault;
  return new Link(route, connector, secrets);
}
