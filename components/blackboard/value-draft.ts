import { blackboardValueSchema } from "@/server/contract/blackboard";
import type { Json } from "@/server/contract/values";

/** The form is chosen and never guessed, so that the text "800" does not become the number 800. */
export type ValueDraft = { form: "text" | "json"; text: string };

export function draftOf(value: Json): ValueDraft {
  return typeof value === "string"
    ? { form: "text", text: value }
    : { form: "json", text: JSON.stringify(value, null, 2) };
}

function refuseRounded(_key: string, value: unknown): unknown {
  if (Number.isInteger(value) && !Number.isSafeInteger(value)) throw new RangeError();
  return value;
}

export function readDraft({ form, text }: ValueDraft): { value: Json } | { fault: string } {
  try {
    const { data, error } = blackboardValueSchema.safeParse(form === "text" ? text : JSON.parse(text, refuseRounded));
    return error ? { fault: `The value ${error.issues[0]?.message}.` } : { value: data };
  } catch (error) {
    if (error instanceof SyntaxError) return { fault: `This is not JSON: ${error.message}` };
    return { fault: "A number this long would be rounded. Put it in quotes." };
  }
}
