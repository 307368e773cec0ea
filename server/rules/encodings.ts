/** For each count of bytes before a text in its group of three, the Base64 characters that those bytes touch. */
const TOUCHED = [0, 2, 3];

/**
 * How a text reads in hexadecimal and in Base64, alone or inside something longer, as in a `Basic` header. Only the
 * characters that depend on nothing around it are given.
 */
export function encodedSpellings(text: string): string[] {
  const bytes = Buffer.from(text);
  const base64 = TOUCHED.flatMap((touched, before) => {
    const shifted = Buffer.concat([Buffer.alloc(before), bytes]);
    const end = Math.floor((shifted.length * 4) / 3);
    return [shifted.toString("base64").slice(touched, end), shifted.toString("base64url").slice(touched, end)];
  });
  const hex = bytes.toString("hex");
  return [...base64, hex, hex.toUpperCase()];
}
