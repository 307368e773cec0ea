import { placeholderFor, SECRET_PLACEHOLDER } from "@/server/contract/secret-placeholders";
import { isCredential, looksRandom, MARKED_KEY, namesIdentifier } from "./recognize";

/** Gives the name of the secret that is to hold `value`. `label` says what it is, such as a header's name. */
export type Keep = (label: string, value: string) => string;

type Span = { start: number; value: string; label: string };

const ADDRESS = /(?<![a-z\d+.-])[a-z][a-z\d+.-]{0,30}:\/\/([^\s/?#"']*)([^\s?#"']*)/gi;

/** A host such as `sk-prod-eu-west-1.example.com` is no key, and with a placeholder in it the address would not parse. */
const UP_TO_PATH = /^https?:\/\/+[^/?#@]*(?:[/?#]|$)/i;

/**
 * Each has a name and then a value: a header line, a quoted one, a JSON member, a parameter or variable, a flag in a
 * command line, and the scheme of an Authorization header.
 */
const PAIRS = [
  /^(?:--?[\w-]+=)?([\w-]+): *(?!\/\/)(\S.*)$/dg,
  /(?<=\s)["']([\w-]+): *(?!\/\/)([^"'\s][^"']*)["']/dg,
  /"([\w.-]+)"\s*:\s*"((?:[^"\\]|\\.)+)"/dg,
  /(?<![\w.%[\]-])([\w.%[\]-]+)=(?="([^"]+)"|'([^']+)'|([^\s&;#"']+))/dg,
  /(?<!\S)(--(?!no-|disable-|skip-)[\w-]+) +(?="([^"]+)"|'([^']+)'|([^\s"'-][^\s"']*))/dg,
  /\b(Bearer) +([\w.~+/=-]{8,})/dg,
];

function pairsIn(text: string): Span[] {
  return PAIRS.flatMap((pattern) => [...text.matchAll(pattern)]).flatMap((match) => {
    const [label = "", ...values] = match.slice(1);
    const group = values.findIndex((value) => value !== undefined);
    const [value = "", start = 0] = [values[group], match.indices?.[group + 2]?.[0]];
    return isCredential(label, value) ? { start, value, label } : [];
  });
}

function addressPartsIn(text: string): Span[] {
  const spans: Span[] = [];
  for (const { 0: whole, 1: authority = "", 2: path = "", index } of text.matchAll(ADDRESS)) {
    let start = index + whole.length - path.length;
    const login = authority.slice(0, Math.max(0, authority.lastIndexOf("@")));
    const password = login.slice(login.indexOf(":") + 1);
    if (login.includes(":") || looksRandom(login)) {
      spans.push({
        start: start - authority.length + login.length - password.length,
        value: password,
        label: "password",
      });
    }
    let before = "";
    for (const segment of path.split("/")) {
      if (looksRandom(segment) && !namesIdentifier(before)) spans.push({ start, value: segment, label: "key" });
      start += segment.length + 1;
      before = segment;
    }
  }
  return spans;
}

/** The credentials inside an address, a command line or a connection string, in order and without overlaps. */
export function credentialsIn(text: string): Span[] {
  // Blanked to the same length, so that what is a secret already is not found again.
  const open = text.replace(SECRET_PLACEHOLDER, (placeholder) => "\0".repeat(placeholder.length));
  const marked = [...open.matchAll(MARKED_KEY)].map(({ 0: value, index }) => ({ start: index, value, label: "key" }));
  const pathStart = UP_TO_PATH.exec(open)?.[0].length ?? 0;
  const found = [...pairsIn(open), ...addressPartsIn(open), ...marked]
    .filter(({ start, value }) => value !== "" && !value.includes("\0") && start >= pathStart)
    .sort((a, b) => a.start - b.start || b.value.length - a.value.length);
  const spans: Span[] = [];
  let end = 0;
  for (const span of found) {
    if (span.start < end) continue;
    spans.push(span);
    end = span.start + span.value.length;
  }
  return spans;
}

/** The text with a placeholder for each credential in it. */
export function hideInText(text: string, keep: Keep): string {
  let [hidden, end] = ["", 0];
  for (const { start, value, label } of credentialsIn(text)) {
    hidden += text.slice(end, start) + placeholderFor(keep(label, value));
    end = start + value.length;
  }
  // Hiding one can change how the rest reads, and what is stored must hold nothing more to find.
  return end === 0 ? text : hideInText(hidden + text.slice(end), keep);
}
