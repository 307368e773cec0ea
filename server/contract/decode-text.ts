import { WatchbillError } from "./errors";

function encodingOf([first, second]: Uint8Array): string {
  if (first === 0xff && second === 0xfe) return "utf-16le";
  if (first === 0xfe && second === 0xff) return "utf-16be";
  return "utf-8";
}

function notText(cause: string): WatchbillError {
  return new WatchbillError("BAD_REQUEST", `The file ${cause}. Save it as UTF-8 text ("CSV UTF-8" in a spreadsheet).`);
}

/** The text of a file, without its byte order mark. Throws rather than garble another encoding. */
export function decodeText(bytes: Uint8Array): string {
  let text: string;
  try {
    text = new TextDecoder(encodingOf(bytes), { fatal: true }).decode(bytes);
  } catch {
    throw notText("is not UTF-8, nor UTF-16 with a byte order mark");
  }
  // UTF-16 without its mark is valid UTF-8, with a NUL after each Latin letter.
  if (text.includes("\0")) throw notText("holds NUL characters: it is binary, or UTF-16 with no byte order mark");
  return text;
}
