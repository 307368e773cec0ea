import { randomUUID } from "node:crypto";
import type { StreamResponse } from "@a2a-js/sdk";
import type { Client } from "@a2a-js/sdk/client";
import type { A2aConnector, A2aVersion } from "@/server/contract/a2a";
import type { JsonObject } from "@/server/contract/values";
import type { Binding } from "@/server/rules/a2a/read-card";
import type { TaskAddress } from "@/server/rules/a2a/remote-task";
import type { FetchLimits } from "../../http/fetch";
import { Redactor } from "../../redactor";
import type { SecretValues } from "../../secret-values";
import { agentFetch, BRIEF, faultOf, LONG } from "./requests";
import { type Snapshot, snapshotOf, type Update, updateOf, updateOfResult } from "./updates";

/** Where and how an agent is really called, whatever its card claims. */
export type Route = { url: string; binding: Binding; version: A2aVersion; tenant: string; streaming: boolean };

/** With a `taskId` it continues that task; with only a `contextId` it starts one in that context. */
export type Letter = TaskAddress & { text: string; metadata: JsonObject };

/** The protocol's operations on one agent. Each fails with an AgentError, or with its signal's reason. */
export class Link {
  readonly redactor: Redactor;

  constructor(
    readonly route: Route,
    private readonly connector: A2aConnector,
    private readonly secrets: SecretValues,
  ) {
    this.redactor = new Redactor(secrets);
  }

  async *send({ text, ...letter }: Letter, signal: AbortSignal): AsyncGenerator<Update> {
    const { SendMessageRequest } = await import("@a2a-js/sdk");
    const { streaming } = this.route;
    const request = SendMessageRequest.fromJSON({
      message: { ...letter, messageId: randomUUID(), role: "ROLE_USER", parts: [{ text }] },
      // The task's id must come back at once, or it could be neither cancelled nor found again.
      configuration: { returnImmediately: !streaming },
    });
    const client = await this.client(LONG);
    if (streaming) yield* this.updates(client.sendMessageStream(request, { signal }), signal);
    else yield await this.explained(client.sendMessage(request, { signal }).then(updateOfResult), signal);
  }

  async *subscribe(id: string, signal: AbortSignal): AsyncGenerator<Update> {
    const client = await this.client(LONG);
    yield* this.updates(client.resubscribeTask({ id, tenant: "" }, { signal }), signal);
  }

  async read(id: string, signal: AbortSignal): Promise<Snapshot> {
    const client = await this.client(BRIEF);
    return this.explained(client.getTask({ id, tenant: "", historyLength: 1 }, { signal }).then(snapshotOf), signal);
  }

  async cancel(id: string, signal: AbortSignal): Promise<Snapshot> {
    const client = await this.client(BRIEF);
    const request = { id, tenant: "", metadata: undefined };
    return this.explained(client.cancelTask(request, { signal }).then(snapshotOf), signal);
  }

  /** The SDK is loaded on first use: most servers never call an A2A agent, and should not pay for it in memory. */
  private async client(limits: FetchLimits): Promise<Client> {
    const { AgentCard } = await import("@a2a-js/sdk");
    const { ClientFactory, JsonRpcTransportFactory, RestTransportFactory } = await import("@a2a-js/sdk/client");
    const { url, binding, version, tenant, streaming } = this.route;
    const options = { fetchImpl: agentFetch(this.connector, this.secrets, limits), legacyCompat: { enabled: true } };
    const transports = [new JsonRpcTransportFactory(options), new RestTransportFactory(options)];
    const supportedInterfaces = [{ url, protocolBinding: binding, protocolVersion: version, tenant }];
    const card = AgentCard.fromJSON({ supportedInterfaces, capabilities: { streaming } });
    return new ClientFactory({ transports }).createFromAgentCard(card);
  }

  private async *updates(events: AsyncIterable<StreamResponse>, signal: AbortSignal): AsyncGenerator<Update> {
    try {
      for await (const event of events) {
        const update = updateOf(event);
        if (update) yield update;
      }
    } catch (error) {
      await this.explained(Promise.reject(error), signal);
    }
  }

  private explained<Result>(request: Promise<Result>, signal: AbortSignal): Promise<Result> {
    return request.catch(async (error: unknown) => {
      signal.throwIfAborted();
      throw await faultOf(error, this.redactor);
    });
  }
}
