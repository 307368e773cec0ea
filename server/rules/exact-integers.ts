import type { Json } from "@/server/contract/values";

/** An id such as 9007199254740993 would be read as its neighbour, so it is put in quotes. */
export function withExactIntegers(json: string): string {
  if (!/\d{16}/.test(json)) return json;
  return json.replace(/"[^"\\]*(?:\\.[^"\\]*)*"?|[-+.\deE]+/g, (token) =>
    /^-?\d{16,}$/.test(token) && String(Number(token)) !== token ? `"${token}"` : token,
  );
}

/** For a value that has been parsed already, when nothing shows whether such a number was rounded. */
export function holdsUnsafeInteger(value: Json): boolean {
  if (typeof value === "number") return Math.abs(value) > Number.MAX_SAFE_INTEGER;
  return typeof value === "object" && value !== null && Object.values(value).some(holdsUnsafeInteger);
}
