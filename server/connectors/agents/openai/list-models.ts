import type { OpenaiConnector } from "@/server/contract/connections";
import { LIMITS } from "@/server/contract/limits";
import { isJsonObject } from "@/server/contract/values";
import { readBody } from "../../http/response";
import { send } from "../../http/send";
import { Redactor } from "../../redactor";
import type { SecretValues } from "../../secret-values";
import { parseObject } from "../parse-object";
import { endpointHeaders, endpointUrl } from "./endpoint";

export async function listModels(
  connector: OpenaiConnector,
  secrets: SecretValues,
  signal: AbortSignal,
): Promise<string[] | null> {
  const url = endpointUrl(connector.baseUrl, "/models");
  const redactor = new Redactor(secrets);
  const response = await send({ url, headers: endpointHeaders(connector, secrets), repeatable: true }, signal);
  const listed = parseObject((await readBody(response, LIMITS.bodyBytes, redactor)).text)?.data;
  if (response.statusCode !== 200 || !Array.isArray(listed)) return null;
  return listed
    .slice(0, LIMITS.listedModels)
    .flatMap((model) => (isJsonObject(model) && typeof model.id === "string" ? [redactor.quote(model.id)] : []));
}
