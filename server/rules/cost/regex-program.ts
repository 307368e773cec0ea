import { type AST, RegExpParser, visitRegExpAST } from "@eslint-community/regexpp";
import { giveUp, spend } from "./steps";

const ASCII = 128;
const STEPS_PER_INSTRUCTION = 30;

/** What one character may be. JavaScript's own engine decides, so classes, escapes and case mean what they mean there. */
class CharacterSet {
  private readonly regex: RegExp;
  private readonly ascii = new Int8Array(ASCII);

  constructor(source: string, flags: string) {
    this.regex = new RegExp(`^${source}$`, flags.replace("m", ""));
  }

  has(code: number): boolean {
    if (code >= ASCII) {
      spend(5);
      return this.regex.test(String.fromCodePoint(code));
    }
    this.ascii[code] ||= this.regex.test(String.fromCharCode(code)) ? 1 : -1;
    return this.ascii[code] === 1;
  }
}

export type Run = { op: "run"; set: CharacterSet; min: number; max: number; backward: boolean; next: Instruction };
/** Any number of characters. It is its own join: it stops where an earlier path has been. */
export type Loop = { op: "loop"; set: CharacterSet; backward: boolean; next: Instruction };
export type Reference = { op: "reference"; register: number; backward: boolean; next: Instruction };
type Fork = { op: "fork"; next: Instruction; otherwise: Instruction };

/** A `join` is where several paths meet. A path that comes to one where another has already failed is dropped. */
export type Instruction =
  | Run
  | Loop
  | Reference
  | Fork
  | { op: "match" }
  | { op: "join"; next: Instruction }
  | { op: "assert"; regex: RegExp; next: Instruction }
  | { op: "look"; body: Instruction; negate: boolean; next: Instruction }
  | { op: "save" | "clear" | "moved"; register: number; next: Instruction };

export type Program = { start: Instruction; isAnchored: boolean };

const MATCH: Instruction = { op: "match" };

function isOneCharacter(node: AST.Element): boolean {
  return node.type === "Character" || node.type === "CharacterClass" || node.type === "CharacterSet";
}

/** Each part is built from the part that follows it. Look-behind reads `backward`. */
class Compiler {
  private readonly sets = new Map<string, CharacterSet>();
  private registers: number;

  /** `groups` are those that a back-reference reads. Each has two registers, for its start and its end. */
  constructor(
    private flags: string,
    private readonly groups: AST.CapturingGroup[],
  ) {
    this.registers = groups.length * 2;
  }

  alternatives(list: AST.Alternative[], after: Instruction, backward: boolean): Instruction {
    const end = list.length > 1 ? this.join(after) : after;
    return list
      .map(({ elements }) =>
        (backward ? elements : elements.toReversed()).reduce((next, node) => this.element(node, next, backward), end),
      )
      .reduceRight((otherwise, next) => ({ op: "fork", next, otherwise }));
  }

  /** With back-references, a path's fate depends on what it has captured, so none can be dropped. */
  private join(next: Instruction): Instruction {
    return this.groups.length > 0 || next.op === "join" || next.op === "match" ? next : { op: "join", next };
  }

  private element(node: AST.Element, next: Instruction, backward: boolean): Instruction {
    spend(STEPS_PER_INSTRUCTION);
    switch (node.type) {
      case "Group":
        return this.group(node, next, backward);
      case "CapturingGroup":
        return this.capture(node, next, backward);
      case "Quantifier":
        return this.repeat(node, next, backward);
      case "Backreference":
        if (this.flags.includes("i")) return giveUp();
        return [node.resolved]
          .flat()
          .reduce<Instruction>(
            (after, group) => ({ op: "reference", register: this.groups.indexOf(group) * 2, backward, next: after }),
            next,
          );
      case "Assertion": {
        if (node.kind !== "lookahead" && node.kind !== "lookbehind")
          return { op: "assert", regex: new RegExp(node.raw, `${this.flags}y`), next };
        const body = this.alternatives(node.alternatives, MATCH, node.kind === "lookbehind");
        return { op: "look", body, negate: node.negate, next };
      }
      default:
        return { op: "run", set: this.setOf(node), min: 1, max: 1, backward, next };
    }
  }

  private setOf(node: AST.Element): CharacterSet {
    const isLegacyCharacter = node.type === "Character" && !this.flags.includes("u");
    const source = isLegacyCharacter ? `\\u${node.value.toString(16).padStart(4, "0")}` : node.raw;
    const key = `${source}/${this.flags}`;
    const set = this.sets.get(key) ?? new CharacterSet(source, this.flags);
    this.sets.set(key, set);
    return set;
  }

  /** Newer versions of Node accept a group with flags of its own, such as `(?i:yes)`. */
  private group({ alternatives, modifiers }: AST.Group, next: Instruction, backward: boolean): Instruction {
    const outer = this.flags;
    const flags = new Set(outer + (modifiers?.add.raw ?? ""));
    this.flags = [...flags].filter((flag) => !modifiers?.remove?.raw.includes(flag)).join("");
    const start = this.alternatives(alternatives, next, backward);
    this.flags = outer;
    return start;
  }

  private capture(node: AST.CapturingGroup, next: Instruction, backward: boolean): Instruction {
    const register = this.groups.indexOf(node) * 2;
    if (register < 0) return this.alternatives(node.alternatives, next, backward);
    const [first, last] = backward ? [register + 1, register] : [register, register + 1];
    const body = this.alternatives(node.alternatives, { op: "save", register: last, next }, backward);
    return { op: "save", register: first, next: body };
  }

  private repeat(node: AST.Quantifier, after: Instruction, backward: boolean): Instruction {
    const { element, min, max } = node;
    // The order in which paths are tried shows only in what they capture.
    const greedy = node.greedy || this.groups.length === 0;
    const end = min === max ? after : this.join(after);
    if (isOneCharacter(element) && greedy) {
      const run: Run = { op: "run", set: this.setOf(element), min, max, backward, next: end };
      if (max !== Infinity || this.groups.length > 0) return run;
      const loop: Loop = { op: "loop", set: run.set, backward, next: after };
      return min === 0 ? loop : { ...run, max: min, next: loop };
    }

    const choice = (again: Instruction): Fork =>
      greedy ? { op: "fork", next: again, otherwise: end } : { op: "fork", next: end, otherwise: again };
    let next = end;
    if (max === Infinity) {
      const fork = choice(end);
      next = this.join(fork);
      Object.assign(fork, choice(this.optionalRound(element, next, backward)));
    } else {
      for (let round = min; round < max; round++) next = choice(this.optionalRound(element, next, backward));
    }
    for (let round = 0; round < min; round++) next = this.round(element, next, backward);
    return next;
  }

  /** A round that reads nothing fails. Where there are joins, they see to that. */
  private optionalRound(element: AST.Element, next: Instruction, backward: boolean): Instruction {
    if (this.groups.length === 0) return this.element(element, next, backward);
    const register = this.registers++;
    return { op: "save", register, next: this.round(element, { op: "moved", register, next }, backward) };
  }

  /** Each round forgets what the one before it captured. */
  private round(element: AST.Element, after: Instruction, backward: boolean): Instruction {
    let next = this.element(element, after, backward);
    for (const [index, { start, end }] of this.groups.entries()) {
      if (start < element.start || end > element.end) continue;
      spend(STEPS_PER_INSTRUCTION);
      next = { op: "clear", register: index * 2, next: { op: "clear", register: index * 2 + 1, next } };
    }
    return next;
  }
}

export function compileRegex(source: string, flags: string): Program {
  spend(source.length * STEPS_PER_INSTRUCTION);
  const parser = new RegExpParser({ ecmaVersion: 2025 });
  const pattern = parser.parsePattern(source, 0, source.length, { unicode: flags.includes("u") });
  const groups = new Set<AST.CapturingGroup>();
  visitRegExpAST(pattern, {
    onBackreferenceEnter({ resolved }) {
      for (const group of [resolved].flat()) groups.add(group);
    },
  });
  return {
    start: new Compiler(flags, [...groups]).alternatives(pattern.alternatives, MATCH, false),
    isAnchored: !flags.includes("m") && pattern.alternatives.every(({ elements }) => elements[0]?.raw === "^"),
  };
}
