import { type CelFunc, CelScalar, type CelValue, celFunc, celMethod, isCelUint, listType } from "@bufbuild/cel";
import { strings } from "@bufbuild/cel/ext";
import { spend } from "../cost/steps";
import { add, divide, multiply, readDecimal, remainder, subtract } from "./decimals";
import { textFunctions } from "./text";

const { DOUBLE, DYN, INT, STRING } = CelScalar;

const OPERATORS = { "_+_": add, "_-_": subtract, "_*_": multiply, "_/_": divide, "_%_": remainder };

/** JSON numbers are doubles and CEL's literals are integers, so without these `args.amount + 1` is an error. */
const arithmetic = Object.entries(OPERATORS).flatMap(([name, apply]) => [
  celFunc(name, [DOUBLE, DOUBLE], DOUBLE, apply),
  celFunc(name, [DOUBLE, INT], DOUBLE, (left, right) => apply(left, Number(right))),
  celFunc(name, [INT, DOUBLE], DOUBLE, (left, right) => apply(Number(left), right)),
]);

/** CEL would drop the fraction, and `size(failed) / size(all) > 0.5` would hardly ever hold. */
function divideIntegers(left: bigint, right: bigint): bigint | number {
  const quotient = divide(Number(left), Number(right));
  return Number.isSafeInteger(quotient) ? BigInt(quotient) : quotient;
}

function sumOf(items: Iterable<CelValue>): number {
  let sum = 0;
  for (const item of items) {
    spend(6);
    const value = isCelUint(item) ? item.value : item;
    if (typeof value !== "number" && typeof value !== "bigint") throw new Error("sum() needs a list of numbers");
    sum = add(sum, Number(value));
  }
  return sum;
}

function asPosition(value: CelValue): CelValue {
  return typeof value === "number" && Number.isInteger(value) ? BigInt(value) : value;
}

/** The same string function, for positions that come from JSON. */
function withJsonPositions(func: CelFunc): CelFunc[] {
  if (!func.target || !func.arguments.includes(INT)) return [];
  const types = func.arguments.map((type) => (type === INT ? DYN : type));
  return [
    celMethod(func.name, STRING, types, DYN, function (...args) {
      const result = func.call(0, this, args.map(asPosition));
      if (result === undefined) throw new Error(`${func.name}() needs a whole number`);
      if (result instanceof Error) throw result;
      return result;
    }),
  ];
}

export const numberFunctions: CelFunc[] = [
  ...arithmetic,
  ...[...strings, ...textFunctions].flatMap(withJsonPositions),
  celFunc("_/_", [INT, INT], DYN, divideIntegers),
  celFunc("double", [STRING], DOUBLE, readDecimal),
  celFunc("int", [STRING], INT, (text) => {
    if (!/^[-+]?\d{1,18}$/.test(text)) throw new Error("the text is not a whole number");
    return BigInt(text);
  }),
  celFunc("sum", [listType(DYN)], DOUBLE, sumOf),
  celMethod("sum", listType(DYN), [], DOUBLE, function () {
    return sumOf(this);
  }),
];
