// Secrets are masked in whatever a tool or a model answers, so taking an ordinary setting for a credential has a cost:
// "production" or an account's id would vanish from results. That is why not every value is simply made a secret.

const CREDENTIAL_WORD =
  /^(auth|authentication|bearer|code|cookie|creds?|credentials?|dsn|hmac|jwt|pass|pat|pin|pw|pwd|session|sid|sig)$|(authorization|key|passphrase|passwd|password|secret|sessionid|signature|token)$/;

/** As the last word, it shows that the value is about a credential and is not one: TOKEN_FILE, AUTH_MODE. */
const DESCRIBING_WORD =
  /^(algorithm|dir|email|enabled|endpoint|env|expires|file|format|host|id|length|method|mode|name|path|provider|region|scopes?|timeout|ttl|type|uri|url|user|username|version)$/;

/** Names that have one of those words in another sense. */
const ORDINARY_NAME =
  /(^| )((cache|foreign|idempotency|partition|primary|project|sort) key|(bos|eos|max|pad|page|stop) token|(country|currency|lang|language|postal|region|status|zip) code)$/;

/** Keys whose issuers mark them, and JSON Web Tokens. */
export const MARKED_KEY =
  /(?<![\w-])(?:(?:sk-|[rs]k_(?:live|test)_|gh[opsur]_|github_pat_|glpat-|xox[a-z]-|xapp-|hf_|gsk_|whsec_|wb_|AIza)(?=[\w-]{0,200}[A-Z\d])[\w-]{16,}|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)/g;

function wordsOf(name: string): string[] {
  return (
    name
      .replace(/([a-z])([A-Z])/g, "$1 $2")
      .toLowerCase()
      .match(/[a-z]+/g) ?? []
  );
}

/** For a header, a variable, a flag or a query's parameter. */
export function namesCredential(name: string): boolean {
  const words = wordsOf(name);
  const phrase = words.join(" ");
  if (/(session id|connection string)$/.test(phrase)) return true;
  if (DESCRIBING_WORD.test(words.at(-1) ?? "") || ORDINARY_NAME.test(phrase)) return false;
  return words.some((word) => CREDENTIAL_WORD.test(word));
}

export function namesIdentifier(name: string): boolean {
  return /^(account|app|application|database|id|org|organization|project|spreadsheet|subscription|team|tenant|version|workspace)s?$/.test(
    wordsOf(name).at(-1) ?? "",
  );
}

/** Whether it was drawn at random, unlike `Meta-Llama-3-70B-Instruct` or `GetCustomerOrdersV2`. */
export function looksRandom(text: string): boolean {
  if (text.length < 20 || !/^[\w+/=%:.~-]+$/.test(text)) return false;
  if (/^[\da-f-]{32,}$/i.test(text)) return true;
  const changes = text.match(/[a-z](?=[A-Z\d])|[A-Z](?=\d)|\d(?=[A-Za-z])/g)?.length ?? 0;
  const hasLongRun = text.split(/[^A-Za-z\d]/).some((run) => run.length >= 20 && /\d[A-Za-z]+\d/.test(run));
  return changes >= text.length / 4 || hasLongRun;
}

export function isCredential(name: string, value: string): boolean {
  if (/^\s*(true|false|none|null|[01])?\s*$/i.test(value)) return false;
  if (namesCredential(name) || /^(Basic|Bearer|Token) +\S+$/i.test(value)) return true;
  const isPath = /^[.~]?\/[\w.-]+\//.test(value);
  return looksRandom(value) && !namesIdentifier(name) && !isPath && !value.includes("://");
}
