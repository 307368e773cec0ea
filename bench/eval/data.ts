import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { type JsonObject, jsonObjectSchema } from "@/server/contract/values";

const pairSchema = z.object({
  lang: z.string(),
  qid: z.number(),
  category: z.string(),
  model: z.string(),
  task: z.string(),
  answer: z.string(),
});
export type Pair = z.infer<typeof pairSchema>;

const stepSchema = z.discriminatedUnion("type", [
  z.object({ type: z.literal("user"), text: z.string() }),
  z.object({ type: z.literal("assistant"), text: z.string() }),
  z.object({ type: z.literal("tool"), name: z.string(), args: jsonObjectSchema, result: z.string() }),
]);
export type Step = z.infer<typeof stepSchema>;

const conversationSchema = z.object({ id: z.string(), success: z.boolean(), steps: z.array(stepSchema) });
export type Conversation = z.infer<typeof conversationSchema>;

const matrixSchema = z.object({
  agents: z.array(z.string()).min(1),
  tasks: z.array(z.object({ id: z.number(), category: z.string(), gold: z.string(), answers: z.string() })).min(1),
});
export type Matrix = z.infer<typeof matrixSchema>;

export type CardFile = { file: string; card: JsonObject };

const FILES = {
  pairs: "drift/pairs.jsonl",
  conversations: "airline/runs.jsonl",
  matrix: "routing/matrix.json",
  cards: "a2a-cards",
};

function parse<Value>(schema: z.ZodType<Value>, text: string, place: string): Value {
  try {
    return schema.parse(JSON.parse(text));
  } catch (error) {
    throw new Error(`${place} cannot be read: ${error instanceof z.ZodError ? z.prettifyError(error) : error}`);
  }
}

function readLines<Value>(schema: z.ZodType<Value>, path: string): Value[] {
  const lines = readFileSync(path, "utf8").split("\n");
  const values = lines.flatMap((line, at) => (line.trim() ? [parse(schema, line, `Line ${at + 1} of ${path}`)] : []));
  if (values.length === 0) throw new Error(`${path} is empty.`);
  return values;
}

function readCards(folder: string): CardFile[] {
  const files = readdirSync(folder).filter((file) => file.endsWith(".json"));
  return files.map((file) => ({ file, card: parse(jsonObjectSchema, readFileSync(join(folder, file), "utf8"), file) }));
}

type Data = { pairs: Pair[]; conversations: Conversation[]; matrix: Matrix; cards: CardFile[] };

export function readData(folder: string): Data {
  const missing = Object.values(FILES).filter((file) => !existsSync(join(folder, file)));
  if (missing.length > 0) {
    throw new Error(`${folder} lacks ${missing.join(", ")}. docs/evaluation.md describes the data.`);
  }
  const matrixPath = join(folder, FILES.matrix);
  return {
    pairs: readLines(pairSchema, join(folder, FILES.pairs)),
    conversations: readLines(conversationSchema, join(folder, FILES.conversations)),
    matrix: parse(matrixSchema, readFileSync(matrixPath, "utf8"), matrixPath),
    cards: readCards(join(folder, FILES.cards)),
  };
}

/** Half of the questions, whether a set holds the odd numbers, the even ones or both. */
export function isHeldOut(question: number): boolean {
  return question % 4 >= 2;
}
