const [QUOTE, BACKSLASH, COMMA, OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = Buffer.from('"\\,[]{}');
const LAST_BLANK = 0x20;

/** How many values a JSON text holds, without building them: a few megabytes of `{},` parse into hundreds. */
export function countValues(json: Uint8Array): number {
  let values = 1;
  let justOpened = false;
  for (let at = 0; at < json.length; at++) {
    const byte = json[at] ?? 0;
    if (byte <= LAST_BLANK) continue;
    if (byte === COMMA || (justOpened && byte !== CLOSE_LIST && byte !== CLOSE_OBJECT)) values++;
    justOpened = byte === OPEN_LIST || byte === OPEN_OBJECT;
    if (byte !== QUOTE) continue;
    for (at++; at < json.length && json[at] !== QUOTE; at++) if (json[at] === BACKSLASH) at++;
  }
  return values;
}
