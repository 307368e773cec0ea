import fc from "fast-check";
import { beforeAll, describe, expect } from "vitest";
import { readRecipients } from "@/server/rules/expression/email";
import { loadSqlParser, readSql } from "@/server/rules/expression/sql";
import { damaged, fuzz, textOf } from "./fuzz";

describe("recipients", () => {
  const MARKS = [
    ",",
    ";",
    ":",
    "<",
    ">",
    "(",
    ")",
    '"',
    " ",
    "@",
    "＠",
    "Name",
    "in@ours.example",
    "out@theirs.example",
  ];
  const addresses = fc.array(fc.stringMatching(/^[A-Za-z][a-z0-9+_-]{0,5}[a-z]@[a-z]{1,6}\.example$/), {
    minLength: 1,
    maxLength: 4,
  });
  const lists = fc
    .tuple(addresses, fc.constantFrom("#", "<#>", "A Name <#>", '"Name, A" <#>', '"#" <#>'))
    .map(([all, form]) => ({ all, header: all.map((address) => form.replaceAll("#", address)).join(", ") }));

  fuzz("a plain list is read whole", lists, ({ all, header }) => {
    expect(readRecipients([header])).toEqual(all.map((address) => address.toLowerCase()));
  });

  const headers = fc.oneof(
    textOf(...MARKS),
    damaged(
      lists.map(({ header }) => header),
      ...MARKS,
    ),
  );
  fuzz("a header that is read names no domain besides those reported", headers, (header) => {
    const read = readRecipients([header]);
    if (read === null) return;
    const written = header.toLowerCase().match(/@[^\s,;:<>()"]*/g) ?? [];
    expect(new Set(written)).toEqual(new Set(read.map((address) => address.slice(address.indexOf("@")))));
  });
});

describe("SQL", () => {
  beforeAll(loadSqlParser);
  const READS = ["SELECT 1", "SELECT a FROM t WHERE b = 'é'", "EXPLAIN SELECT * FROM t"];
  const MARKS = [...READS, ";", " ", "\n", "--", "-- ", "/*", "*/", "'", "$$", "(", ")", " UNION ", "\0"];
  const write = fc.constantFrom(
    "DELETE FROM t",
    "UPDATE t SET a = 1",
    "INSERT INTO t VALUES (1)",
    "DROP TABLE t",
    "SELECT pg_sleep(1)",
    "SELECT 1 INTO u",
  );
  const gap = fc.constantFrom(" ", "\n", "\t", "/* x */", "-- x\n", "\r\n");
  const around = fc.constantFrom(
    "#",
    "@;_#",
    "#;_@",
    "WITH w AS (_#_)_@",
    "EXPLAIN_ANALYZE_#",
    "@\0;_#",
    "@ --\r;#",
    "@ /*! ;# */",
  );

  fuzz(
    "a write is never read-only, wherever it is put",
    fc.tuple(around, write, fc.constantFrom(...READS), gap),
    ([form, statement, read, blank]) => {
      expect(readSql(read).readOnly).toBe(true);
      expect(readSql(form.replaceAll("_", blank).replace("@", read).replace("#", statement)).readOnly).toBe(false);
    },
  );

  fuzz(
    "any text is judged, and leaves the parser working",
    fc.oneof(textOf(...MARKS), damaged(fc.constantFrom(...READS), ...MARKS)),
    (sql) => {
      const { readOnly, tables } = readSql(sql);
      if (readOnly)
        expect([tables, sql]).toEqual([expect.any(Array), expect.stringMatching(/select|values|table|show/i)]);
      expect(readSql("SELECT * FROM kept")).toEqual({ readOnly: true, tables: ["kept"] });
    },
  );
});
