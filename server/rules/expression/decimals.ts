import { spend } from "../cost/steps";

const STEPS_TO_ROUND = 40;
/** What a double holds exactly. Rounding to it makes 0.1 + 0.2 equal 0.3, as it does for whoever wrote the rule. */
const DIGITS = 15;

/** Infinity and NaN would make a comparison false without a word, and so let a call through. */
function finite(value: number): number {
  if (!Number.isFinite(value)) throw new Error("the number is too large");
  return value;
}

function rounded(value: number): number {
  if (Number.isInteger(finite(value))) return value;
  spend(STEPS_TO_ROUND);
  return Number(value.toPrecision(DIGITS));
}

function divisor(value: number): number {
  if (value === 0) throw new Error("division by zero");
  return value;
}

export function decimalSum(left: number, right: number): number {
  const sum = left + right;
  if (Number.isInteger(sum) || !Number.isFinite(sum)) return sum;
  spend(STEPS_TO_ROUND);
  // The noise is as large as the operands' last digit, however small the result: 100.1 - 100.
  const wholeDigits = Math.ceil(Math.log10(Math.max(Math.abs(left), Math.abs(right), Math.abs(sum))));
  return Number(sum.toFixed(Math.min(100, Math.max(0, DIGITS - wholeDigits))));
}

export function add(left: number, right: number): number {
  return finite(decimalSum(left, right));
}

export function subtract(left: number, right: number): number {
  return add(left, -right);
}

export function multiply(left: number, right: number): number {
  return rounded(left * right);
}

export function divide(left: number, right: number): number {
  return rounded(left / divisor(right));
}

export function remainder(left: number, right: number): number {
  if (Number.isInteger(left) && Number.isInteger(right)) return left % divisor(right);
  return subtract(left, multiply(Math.trunc(divide(left, right)), right));
}

/** `Number` alone would take "" for 0 and "ten" for NaN. */
export function readDecimal(text: string): number {
  if (!/^[-+]?(\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?$/i.test(text)) throw new Error("the text is not a number");
  return finite(Number(text));
}
