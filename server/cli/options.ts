import { Argument, type Command, InvalidArgumentError, Option } from "commander";

export function toNumber(text: string): number {
  if (!/^\d{1,15}(\.\d+)?$/.test(text)) throw new InvalidArgumentError("It must be a number, such as 3 or 0.5.");
  return Number(text);
}

export function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

function inAnyCase(choices: readonly string[]): (text: string) => string {
  return (text) => {
    if (!choices.includes(text.toLowerCase()))
      throw new InvalidArgumentError(`It must be one of ${choices.join(", ")}.`);
    return text.toLowerCase();
  };
}

export function choiceOption(flags: string, description: string, choices: readonly string[]): Option {
  return new Option(flags, description).choices(choices).argParser(inAnyCase(choices));
}

export function choiceArgument(name: string, description: string, choices: readonly string[]): Argument {
  return new Argument(name, description).choices(choices).argParser(inAnyCase(choices));
}

export function examples(...lines: string[]): string {
  return `\nExample${lines.length > 1 ? "s" : ""}:\n${lines.map((line) => `  ${line}`).join("\n")}`;
}

/** A command that calls the API. Each has examples and `--json`. */
export function clientCommand(parent: Command, name: string, description: string, shown: string[]): Command {
  return parent
    .command(name)
    .description(description)
    .option("--json", "print the result as JSON")
    .addHelpText("after", examples(...shown));
}
