import type { Keep } from "./in-text";

const STEM_CHARS = 56;

export function stemOf(label: string): string {
  const words = label.toLowerCase().match(/[a-z\d]+/g) ?? ["credential"];
  return words.join("-").slice(0, STEM_CHARS);
}

/**
 * Finds the secret that holds a value already, or else a free name: `stem`, `stem-2`, `stem-3`. No secret is ever
 * overwritten, so each version keeps its own credential, and a run on an older one never sends a new key to an old host.
 */
export class SecretNamer {
  readonly added = new Map<string, string>();

  constructor(
    private readonly stored: ReadonlyMap<string, string>,
    /** Names that some version refers to. One that is not stored is not free: that version would get the value. */
    private readonly referenced: ReadonlySet<string>,
  ) {}

  readonly keep: Keep = (label, value) => {
    const stem = stemOf(label);
    const known = [...this.stored, ...this.added];
    const same = known.find(([name, held]) => held === value && name.startsWith(stem));
    if (same) return same[0];
    let name = stem;
    for (let count = 2; this.stored.has(name) || this.added.has(name) || this.referenced.has(name); count++) {
      name = `${stem}-${count}`;
    }
    this.added.set(name, value);
    return name;
  };
}
