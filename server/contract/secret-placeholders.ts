/** Stands for a stored secret inside longer text: an address, a program's argument or a request option. */
export const SECRET_PLACEHOLDER = /\$\{secret:([A-Za-z0-9][\w-]{0,63})\}/g;

export function placeholderFor(secret: string): string {
  return `\${secret:${secret}}`;
}

export function secretsNamedIn(text: string): string[] {
  return [...text.matchAll(SECRET_PLACEHOLDER)].flatMap(([, name]) => name ?? []);
}

/** A placeholder can be longer than the key that it replaced, and must not take valid text over its limit. */
export function lengthBesideSecrets(text: string): number {
  return text.replace(SECRET_PLACEHOLDER, "*").length;
}
