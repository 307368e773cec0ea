import { compileRegex, type Instruction, type Loop, type Program, type Reference, type Run } from "./regex-program";
import { Allowance, giveUp, spend } from "./steps";

const COMPILE_STEPS = 3_000_000;
const LAST_SINGLE_UNIT = 0xffff;

/** Where each group that is referred to starts and ends, and where the round of a loop began. */
type Registers = readonly (number | undefined)[];

/** Paths that are yet to be tried: one from each position between `from` and `to`, beginning with `to`. */
type Choice = { next: Instruction; from: number; to: number; registers: Registers; earlier: Choice | undefined };

/** A backtracking search that never tries one instruction at one position twice. */
class Search {
  /** For each join and position, the latest attempt that came there. */
  private readonly visits = new Map<Instruction, Uint32Array>();
  private attempts = 0;

  constructor(
    private readonly text: string,
    private readonly isUnicode: boolean,
  ) {}

  finds({ start, isAnchored }: Program): boolean {
    const from = isAnchored ? 0 : this.text.length;
    return this.attempt({ next: start, from, to: 0, registers: [], earlier: undefined }) !== undefined;
  }

  /** The registers of the first path that matches. */
  private attempt(first: Choice): Registers | undefined {
    const attempt = ++this.attempts;
    let choices: Choice | undefined = first;
    while (choices) {
      let next: Instruction | undefined = choices.next;
      let at: number = choices.to;
      let registers: Registers = choices.registers;
      if (choices.from === at) choices = choices.earlier;
      else choices.to = this.past(at, this.codeAt(at, choices.from < at), choices.from < at);

      while (next) {
        spend(3);
        const current: Instruction = next;
        if (current.op === "match") return registers;
        next = current.next;
        switch (current.op) {
          case "run":
          case "loop": {
            const from = current.op === "run" ? this.read(current, at, current.min, true) : at;
            if (current.op === "loop") at = this.readUnvisited(current, at, attempt);
            else at = from < 0 ? from : this.read(current, from, current.max - current.min, false);
            if (at < 0) next = undefined;
            else if (at !== from) {
              choices = { next, from, to: at, registers, earlier: choices };
              next = undefined;
            }
            break;
          }
          case "fork":
            spend(3);
            choices = { next: current.otherwise, from: at, to: at, registers, earlier: choices };
            break;
          case "join": {
            const visits = this.visitsTo(current);
            if (visits[at] === attempt) next = undefined;
            visits[at] = attempt;
            break;
          }
          case "assert":
            current.regex.lastIndex = at;
            if (!current.regex.test(this.text)) next = undefined;
            break;
          case "look": {
            const found = this.attempt({ next: current.body, from: at, to: at, registers, earlier: undefined });
            if ((found === undefined) !== current.negate) next = undefined;
            registers = found ?? registers;
            break;
          }
          case "reference":
            at = this.readAgain(current, at, registers);
            if (at < 0) next = undefined;
            break;
          case "moved":
            if (registers[current.register] === at) next = undefined;
            break;
          default: {
            spend(10 + Math.max(registers.length, current.register));
            const changed = registers.slice();
            changed[current.register] = current.op === "save" ? at : undefined;
            registers = changed;
          }
        }
      }
    }
    return undefined;
  }

  /** The character after a position, or before it. -1 at the end of the text. */
  private codeAt(at: number, backward: boolean): number {
    const { text } = this;
    if (backward ? at === 0 : at === text.length) return -1;
    const unit = text.charCodeAt(backward ? at - 1 : at);
    if (unit < 0xd800 || !this.isUnicode) return unit;
    const pair = text.codePointAt(backward ? at - 2 : at) ?? 0;
    return pair > LAST_SINGLE_UNIT ? pair : unit;
  }

  private past(at: number, code: number, backward: boolean): number {
    const width = code > LAST_SINGLE_UNIT ? 2 : 1;
    return backward ? at - width : at + width;
  }

  /** The position after up to `most` characters of the set. -1 if it `needsAll` and there are fewer. */
  private read({ set, backward }: Run, from: number, most: number, needsAll: boolean): number {
    let at = from;
    for (let count = 0; count < most; count++) {
      spend(1);
      const code = this.codeAt(at, backward);
      if (code < 0 || !set.has(code)) return needsAll ? -1 : at;
      at = this.past(at, code, backward);
    }
    return at;
  }

  /** The furthest position that no earlier path of this attempt has reached, or -1. */
  private readUnvisited(loop: Loop, from: number, attempt: number): number {
    const visits = this.visitsTo(loop);
    let furthest = -1;
    for (let at = from; visits[at] !== attempt; ) {
      spend(1);
      visits[at] = attempt;
      furthest = at;
      const code = this.codeAt(at, loop.backward);
      if (code < 0 || !loop.set.has(code)) break;
      at = this.past(at, code, loop.backward);
    }
    return furthest;
  }

  private readAgain({ register, backward }: Reference, at: number, registers: Registers): number {
    const [start, end] = [registers[register], registers[register + 1]];
    if (start === undefined || end === undefined) return at;
    const captured = this.text.slice(start, end);
    spend(3 + captured.length / 2);
    if (backward) return this.text.endsWith(captured, at) ? at - captured.length : -1;
    return this.text.startsWith(captured, at) ? at + captured.length : -1;
  }

  private visitsTo(join: Instruction): Uint32Array {
    let visits = this.visits.get(join);
    if (!visits) {
      spend(60 + this.text.length / 4);
      visits = new Uint32Array(this.text.length + 1);
      this.visits.set(join, visits);
    }
    return visits;
  }
}

/**
 * A JavaScript regular expression whose work is counted. It takes linear time unless it has look-around or
 * back-references. RE2 has neither, reads `\s`, `.` and escapes differently, and cannot be stopped.
 */
export class CountedRegex {
  private program: Program | null | undefined;

  constructor(private readonly regex: Pick<RegExp, "source" | "flags">) {}

  test(text: string): boolean {
    const { source, flags } = this.regex;
    // Compiling has its own allowance, so that the first text costs the same as the next.
    if (this.program === undefined)
      this.program = new Allowance(COMPILE_STEPS).run(() => compileRegex(source, flags)) ?? null;
    if (!this.program) return giveUp();
    spend(20);
    return new Search(text, flags.includes("u")).finds(this.program);
  }

  /** Ajv tells patterns apart by this. */
  toString(): string {
    return `/${this.regex.source}/${this.regex.flags}`;
  }
}
