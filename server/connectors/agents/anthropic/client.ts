import Anthropic, { type ClientOptions } from "@anthropic-ai/sdk";
import type { AnthropicConnector } from "@/server/contract/anthropic";
import { LIMITS } from "@/server/contract/limits";
import { limitedFetch, Redirected } from "../../http/fetch";
import { resolveHeaders, secretHeaderValue } from "../../http/headers";
import { retryAfterMs } from "../../http/response";
import { Redactor } from "../../redactor";
import type { SecretValues } from "../../secret-values";
import { explainStatus } from "../refusal";

/** The SDK fills each setting that it is not given from an ANTHROPIC_* variable, and adds headers from one regardless. */
class Client extends Anthropic {
  declare protected _options: ClientOptions;

  constructor(options: ClientOptions) {
    super({ ...options, authToken: null, webhookKey: null, logLevel: "off", openTelemetry: false });
    this._options.defaultHeaders = options.defaultHeaders;
  }
}

/** Runs the SDK on our connections. A failed request throws our own AgentError or SendError, which the SDK would blur. */
export async function withClient<Result>(
  connector: AnthropicConnector,
  secrets: SecretValues,
  maxBytes: number,
  use: (client: Anthropic) => Promise<Result>,
): Promise<Result> {
  const redactor = new Redactor(secrets);
  const send = limitedFetch({ timeoutSeconds: LIMITS.replySeconds, maxBytes, repeatable: true });
  let failure: unknown;

  async function fetch(input: string | URL | Request, init?: RequestInit): Promise<Response> {
    try {
      const response = await send(input, init);
      if (response.ok) return response;
      const body = redactor.text(await response.text().catch(() => ""));
      const wait = retryAfterMs({ headers: Object.fromEntries(response.headers) });
      failure = explainStatus(connector, { status: response.status, body, retryAfterMs: wait }, redactor);
    } catch (error) {
      failure = error;
      if (error instanceof Redirected) {
        failure = explainStatus(connector, { status: error.status, body: "", location: error.location }, redactor);
      }
    }
    throw failure;
  }

  const { origin, pathname, searchParams } = new URL(connector.baseUrl);
  const client = new Client({
    baseURL: origin + pathname,
    defaultQuery: Object.fromEntries(searchParams),
    apiKey: secretHeaderValue(connector.apiKey, secrets),
    defaultHeaders: resolveHeaders(connector.headers, secrets),
    fetch,
    maxRetries: 0,
    timeout: LIMITS.replySeconds * 1000,
  });
  try {
    return await use(client);
  } catch (error) {
    throw failure ?? error;
  }
}
