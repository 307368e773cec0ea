import pg from "pg";

export type Statement = { text: string; values: unknown[] };

export type Answer = { rows: unknown[]; command: string };

/** A row starts as a copy of `blank`: one built up key by key would be a slow dictionary for the rest of its life. */
type Shape = { columns: { name: string; parse: (text: string) => unknown }[]; blank: Record<string, unknown> };

const NO_ROWS: Shape = { columns: [], blank: {} };

const MOST_PREPARED = 500;
const names = new Map<string, string>();

/** A named statement is parsed once for each connection. The empty name is Postgres's for one that is not kept. */
export function nameOf(text: string, prefix: string): string {
  if (!names.has(text) && names.size < MOST_PREPARED) names.set(text, `${names.size}`);
  return names.has(text) ? prefix + names.get(text) : "";
}

/** For each connection, the statements that have run on it, with the shape of their rows. */
const prepared = new WeakMap<pg.Connection, Map<string, Shape>>();

const { prepareValue } = (pg as unknown as { utils: { prepareValue: (value: unknown) => unknown } }).utils;

/**
 * Several statements in one packet, answered in one packet. `pg` ends each statement with a Sync, at which Postgres
 * sends what it has, and those system calls cost more than the statements did. The methods are `pg`'s own hooks.
 */
class Burst extends pg.Query {
  private readonly answers: Answer[] = [];
  private names: string[] = [];
  private known = new Map<string, Shape>();
  private shape: Shape | undefined;
  private found: unknown[] = [];
  private readonly reparsed: string[] = [];
  /** `pg` wraps this, to stop the clock of a `query_timeout`. */
  declare callback: (error?: Error) => void;

  constructor(
    private readonly statements: Statement[],
    done: (error: Error | undefined, answers: Answer[]) => void,
  ) {
    super("", (error) => done(error, this.answers));
  }

  override submit = (connection: pg.Connection): void => {
    this.known = prepared.get(connection) ?? this.known;
    prepared.set(connection, this.known);
    this.names = this.statements.map(({ text }) => nameOf(text, "b"));
    connection.stream.cork();
    for (const [index, { text, values }] of this.statements.entries()) {
      const name = this.names[index] ?? "";
      const isNew = !this.known.has(name);
      // It may have been parsed by a burst that failed, or that has not been answered yet.
      if (isNew) {
        this.reparsed.push(name);
        connection.close({ type: "S", name }, true);
        connection.parse({ name, text, types: [] }, true);
      }
      connection.bind({ statement: name, values: values as string[] }, true);
      if (isNew) connection.describe({ type: "P" }, true);
      connection.execute(null, true);
    }
    connection.sync();
    connection.stream.uncork();
  };

  handleRowDescription({ fields }: { fields: pg.FieldDef[] }): void {
    const columns = fields.map(({ name, dataTypeID }) => ({ name, parse: pg.types.getTypeParser(dataTypeID) }));
    this.shape = { columns, blank: Object.fromEntries(fields.map(({ name }) => [name, null])) };
  }

  handleDataRow({ fields }: { fields: (string | null)[] }): void {
    this.shape ??= this.known.get(this.names[this.answers.length] ?? "") ?? NO_ROWS;
    const row = { ...this.shape.blank };
    this.shape.columns.forEach(({ name, parse }, index) => {
      const text = fields[index] ?? null;
      if (text !== null) row[name] = parse(text);
    });
    this.found.push(row);
  }

  handleCommandComplete({ text }: { text: string }): void {
    const name = this.names[this.answers.length];
    if (name) this.known.set(name, this.shape ?? this.known.get(name) ?? NO_ROWS);
    this.answers.push({ rows: this.found, command: text });
    this.shape = undefined;
    this.found = [];
  }

  handleReadyForQuery(): void {
    this.callback();
  }

  /** A statement may have been closed and then not parsed, though a burst ahead of this one had run it. */
  handleError(error: Error): void {
    for (const name of this.reparsed) this.known.delete(name);
    this.callback(error);
  }
}

/**
 * Postgres runs them in order and stops at the first that fails. Outside a transaction, they make one together.
 * A value that cannot be written throws at once, and nothing is sent.
 */
export function sendBurst(connection: pg.ClientBase, statements: Statement[]): Promise<Answer[]> {
  const written = statements.map(({ text, values }) => ({ text, values: values.map((value) => prepareValue(value)) }));
  return new Promise((resolve, reject) =>
    connection.query(new Burst(written, (error, answers) => (error ? reject(error) : resolve(answers)))),
  );
}
