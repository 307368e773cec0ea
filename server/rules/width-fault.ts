import { z } from "zod";
import { LIMITS } from "@/server/contract/limits";
import { isJsonObject } from "@/server/contract/values";
import type { Fault } from "./fault";

type Schema = z.core.$ZodType | undefined;

/** Zod checks a list of this length in no time, and then its own message comes together with the other faults. */
const SHORT_LIST = 200;

function firstWithin<Key extends PropertyKey>(keys: Iterable<Key>, faultAt: (key: Key) => Fault | null): Fault | null {
  for (const key of keys) {
    const fault = faultAt(key);
    if (fault) return { ...fault, path: [key, ...fault.path] };
  }
  return null;
}

function listFault(schema: z.ZodArray, list: unknown[]): Fault | null {
  const stated = schema.def.checks?.find((check) => check instanceof z.core.$ZodCheckMaxLength);
  const most = stated?._zod.def.maximum ?? LIMITS.inputEntries;
  if (list.length > Math.max(most, SHORT_LIST)) return { path: [], message: `must have at most ${most} items` };
  return firstWithin(list.keys(), (index) => widthFault(schema.element, list[index]));
}

function objectFault(schema: z.ZodObject | z.ZodRecord, object: Record<string, unknown>): Fault | null {
  const keys = Object.keys(object);
  if (keys.length > LIMITS.inputEntries) return { path: [], message: `has more than ${LIMITS.inputEntries} keys` };
  return firstWithin(keys, (key) =>
    widthFault(schema instanceof z.ZodRecord ? schema.valueType : schema.shape[key], object[key]),
  );
}

/** Zod checks every entry of a list before its length, and a million faulty entries take it gigabytes. */
export function widthFault(schema: Schema, value: unknown): Fault | null {
  if (typeof value !== "object" || value === null || !(schema instanceof z.ZodType)) return null;
  if (schema instanceof z.ZodArray) return Array.isArray(value) ? listFault(schema, value) : null;
  if (schema instanceof z.ZodObject || schema instanceof z.ZodRecord) {
    return isJsonObject(value) ? objectFault(schema, value) : null;
  }
  if (schema instanceof z.ZodUnion) {
    return schema.options.reduce<Fault | null>((found, form) => found ?? widthFault(form, value), null);
  }
  if (schema instanceof z.ZodPipe) return widthFault(schema.in, value) ?? widthFault(schema.out, value);
  return "innerType" in schema.def ? widthFault(schema.def.innerType as Schema, value) : null;
}
