import type { TestApi } from "@/tests/support/api";
import type { ModelServer } from "@/tests/support/model";

/** Registers an instant mapper, which answers `labelled ITEM`, and a reducer. */
export async function applyMappers(api: TestApi, model: ModelServer): Promise<void> {
  model.script("mapper", ({ lastText }) => `labelled ${lastText}`);
  model.script("reducer", () => "summary");
  const resources = ["mapper", "reducer"].map((name) => ({
    kind: "Agent",
    name,
    connector: { type: "openai", baseUrl: model.baseUrl, model: name },
  }));
  await api.post("/apply", { resources });
}

export function mapRequest(items: string[]): object {
  return {
    pattern: "map_reduce",
    task: "Label each ticket",
    items,
    map: { agent: "mapper", task: "{{ item }}" },
    reduce: { agent: "reducer" },
  };
}
