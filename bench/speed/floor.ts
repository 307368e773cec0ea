import pg from "pg";
import { INSTRUCTIONS, type RunOnce, type Setting, TASK } from "./workload";

type Delta = { content?: string; tool_calls?: { function: { arguments: string } }[] };

/** The least that a durable run can cost: plain `fetch` and four commits, with no checks and no recovery. */
export async function prepare({ baseUrl, toolUrl, databaseUrl }: Setting): Promise<RunOnce> {
  const pool = new pg.Pool({ connectionString: databaseUrl });
  await pool.query("CREATE TABLE floor (id serial PRIMARY KEY, entry text)");
  const commit = (entry: string): Promise<unknown> => pool.query("INSERT INTO floor (entry) VALUES ($1)", [entry]);
  const post = async (url: string, body: string): Promise<string> =>
    (await fetch(url, { method: "POST", body })).text();

  async function ask(messages: object[]): Promise<string> {
    const tools = [{ type: "function", function: { name: "refund" } }];
    const stream = await post(`${baseUrl}/chat/completions`, JSON.stringify({ model: "instant", messages, tools }));
    const deltas = (stream.match(/\{.*/g) ?? []).map((line): Delta => JSON.parse(line).choices[0]?.delta ?? {});
    return deltas.map(({ content, tool_calls }) => content ?? tool_calls?.[0]?.function.arguments ?? "").join("");
  }

  return async () => {
    const messages = [
      { role: "system", content: INSTRUCTIONS },
      { role: "user", content: TASK },
    ];
    await commit(TASK);
    const args = await ask(messages);
    await commit(args);
    const result = await post(toolUrl, args);
    await commit(result);
    const answer = await ask([...messages, { role: "tool", content: result }]);
    await commit(answer);
    return answer;
  };
}
