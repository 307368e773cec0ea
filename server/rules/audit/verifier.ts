import type { AuditEntry, AuditFault, AuditHeader, Verification } from "@/server/contract/audit";
import { digestOf, formatHead, GENESIS, hashOf, type Link, parseHead, trustedHead } from "./chain";

const FAULTS_LISTED = 100;

/** What was noted earlier, somewhere that whoever can reach the database cannot. */
export type Noted = { head?: string; publicKey?: string };

/** An entry that says it was redacted. `recorded` is the digest that the redactions read so far have left it with. */
type RedactedEntry = { seq: number; actual: string; recorded: string; confirmed: boolean };

/** Takes the entries in order. It remembers only the last one, and those that were redacted. */
export class AuditVerifier {
  private readonly publicKey: string;
  private readonly head: Link | null;
  private readonly noted: Link | null;
  private readonly claims = new Map<string, RedactedEntry>();
  private readonly faults: AuditFault[] = [];
  private faultCount = 0;
  private entries = 0;
  private last = GENESIS;

  constructor(header: AuditHeader, noted: Noted) {
    this.publicKey = noted.publicKey ?? header.publicKey;
    this.head = trustedHead(header.signed, this.publicKey);
    this.noted = noted.head ? parseHead(noted.head) : null;
    if (!header.signed) this.fault("head", null, "The signed head is missing.");
    else if (!this.head) this.fault("head", null, "The head was not signed with this installation's key.");
    this.checkAgainstHeads(GENESIS);
  }

  add(entry: AuditEntry): void {
    const { seq } = entry;
    this.entries += 1;
    if (seq <= this.last.seq) {
      this.fault("inserted", seq, `Entry ${seq} is repeated or out of order: it comes after entry ${this.last.seq}.`);
    } else if (this.head && seq > this.head.seq) {
      this.fault("inserted", seq, `Entry ${seq} was inserted: the signed log ends at ${this.head.seq}.`);
    } else {
      this.checkPlace(entry);
      this.checkContent(entry);
      this.last = { seq, hash: entry.hash };
      this.checkAgainstHeads(this.last);
    }
  }

  unreadable(line: number): void {
    this.fault("altered", null, `Line ${line} is not an audit entry.`);
  }

  finish(): Verification {
    if (this.head) this.checkNoneMissing(this.head.seq + 1);
    if (this.noted && this.noted.seq > this.last.seq) {
      const message = `The log ends at ${this.last.seq}, but the noted head is at ${this.noted.seq}.`;
      this.fault("removed", this.last.seq + 1, message);
    }
    for (const { seq, actual, recorded, confirmed } of this.claims.values()) {
      if (!confirmed) this.fault("forged_redaction", seq, `Entry ${seq} is marked redacted, but no redaction did it.`);
      else if (actual !== recorded) this.fault("altered", seq, `Entry ${seq} was altered, apart from its redaction.`);
    }
    const { entries, publicKey, faultCount, faults } = this;
    return { ok: faultCount === 0, entries, head: this.head && formatHead(this.head), publicKey, faultCount, faults };
  }

  private checkNoneMissing(before: number): void {
    const [first, last] = [this.last.seq + 1, before - 1];
    if (first === last) this.fault("removed", first, `Entry ${first} was removed.`);
    if (first < last) this.fault("removed", first, `Entries ${first} to ${last} were removed.`);
  }

  private checkPlace({ seq, previous }: AuditEntry): void {
    this.checkNoneMissing(seq);
    if (seq !== this.last.seq + 1 || previous === this.last.hash) return;
    this.fault("reordered", seq, `Entry ${seq} does not follow the one before it: one of them was moved or replaced.`);
  }

  private checkContent(entry: AuditEntry): void {
    const { seq, digest } = entry;
    const actual = digestOf(entry);
    if (hashOf(entry.previous, entry) !== entry.hash || (!entry.redacted && actual !== digest)) {
      this.fault("altered", seq, `Entry ${seq} was altered.`);
      return;
    }
    if (entry.redacted) this.claims.set(entry.id, { seq, actual, recorded: digest, confirmed: false });
    if (entry.action === "audit.tampered") {
      this.fault("tampered", seq, `Entry ${seq} records tampering. ${entry.subject}`);
    }
    for (const { id, from, to } of Array.isArray(entry.rewrote) ? entry.rewrote : []) {
      const claim = this.claims.get(id);
      if (!claim) this.fault("altered", seq, `An entry that redaction ${seq} changed is gone, or no longer redacted.`);
      // Otherwise a true redaction would vouch for whatever had been done to the entry before it.
      else Object.assign(claim, { confirmed: true, recorded: claim.recorded === from ? to : "" });
    }
  }

  private checkAgainstHeads({ seq, hash }: Link): void {
    for (const [name, head] of Object.entries({ signed: this.head, noted: this.noted })) {
      if (head?.seq !== seq || head.hash === hash) continue;
      this.fault("head", seq, `Entry ${seq} does not match the ${name} head: the log up to it was rewritten.`);
    }
  }

  private fault(kind: AuditFault["kind"], seq: number | null, message: string): void {
    this.faultCount += 1;
    if (this.faults.length < FAULTS_LISTED) this.faults.push({ kind, seq, message });
  }
}
