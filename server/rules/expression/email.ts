import addressparser from "nodemailer/lib/addressparser";
import { z } from "zod";
import { LIMITS } from "@/server/contract/limits";
import { spend } from "../cost/steps";

const STEPS_PER_CHARACTER = 150;

const plainAddress = z.email();

function countOf(mark: string, text: string): number {
  return text.split(mark).length - 1;
}

/** Null unless every mailer would read the same recipients from it. */
function readHeader(header: string): string[] | null {
  if (header.length > LIMITS.recipientsChars || /\p{Cc}/u.test(header)) return null;
  spend(500 + header.length * STEPS_PER_CHARACTER);
  // Mail clients often repeat the address as its name.
  const text = header.replace(/"([\w.+@-]+)" <\1>/g, "<$1>");
  const mailboxes = addressparser(text, { flatten: true });
  if (!mailboxes.every(({ address }) => plainAddress.safeParse(address).success)) return null;
  // An address inside a name or a comment is a recipient to a mailer that splits on commas.
  if (countOf("@", text) !== mailboxes.length) return null;
  // The parser takes a@example.com out of "a@example.com。中国 x", which to another mailer is a different domain.
  const domains = text.match(/@[^ ,;<>(]*/g) ?? [];
  if (!mailboxes.every(({ address }, index) => `@${domainOf(address)}` === domains[index])) return null;
  return mailboxes.map(({ address }) => address.toLowerCase());
}

/** Several rules usually ask about the same call. */
let latest: { header: string; addresses: string[] | null } | undefined;

function recall(header: string): string[] | null {
  if (latest?.header !== header) latest = { header, addresses: readHeader(header) };
  return latest.addresses;
}

/** The recipients in some address headers, in lower case, or null when one of them is unclear. */
export function readRecipients(headers: string[]): string[] | null {
  const lists = headers.map(recall);
  return lists.every((list) => list !== null) ? lists.flat() : null;
}

export function domainOf(address: string): string {
  return address.slice(address.indexOf("@") + 1);
}

/** `*.example.com` stands for the subdomains of example.com. */
export function isWithin(address: string, domains: string[]): boolean {
  const own = domainOf(address);
  return domains
    .map((domain) => domain.toLowerCase())
    .some((domain) => (domain.startsWith("*.") ? own.endsWith(domain.slice(1)) : own === domain));
}
