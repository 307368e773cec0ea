import type { AnyTRPCProcedure, AnyTRPCRouter } from "@trpc/server";
import type { Endpoint } from "../trpc";
import { type JsonSchema, toJsonSchema } from "./json-schema";

export const REST_ROOT = "/api/v1";

export type RestRoute = Endpoint & {
  /** The procedure's dotted name. */
  name: string;
  type: "query" | "mutation";
  method: string;
  path: string;
  pathFields: string[];
  pattern: RegExp;
  hasBody: boolean;
  inputJsonSchema: JsonSchema;
};

const PATH_FIELD = /\{(\w+)\}/g;

function toRoute(name: string, { _def: { meta, type } }: AnyTRPCProcedure): RestRoute {
  const endpoint = meta as Endpoint;
  const [method = "", path = ""] = endpoint.route.split(" ");
  if (type !== (method === "GET" ? "query" : "mutation"))
    throw new Error(`${name}: only a query may be a GET, and it must be.`);
  return {
    ...endpoint,
    name,
    type,
    method,
    path,
    pathFields: Array.from(path.matchAll(PATH_FIELD), ([, field = ""]) => field),
    pattern: new RegExp(`^${REST_ROOT}${path.replace(PATH_FIELD, "(?<$1>[^/]+)")}/?$`),
    hasBody: method === "POST" || method === "PUT",
    inputJsonSchema: toJsonSchema(endpoint.input, "input"),
  };
}

/** In the order to try them: `/escalations/count` before `/escalations/{id}`. */
export function restRoutes(router: AnyTRPCRouter): RestRoute[] {
  return Object.entries<AnyTRPCProcedure>(router._def.procedures)
    .map(([name, procedure]) => toRoute(name, procedure))
    .sort((a, b) => a.pathFields.length - b.pathFields.length);
}
