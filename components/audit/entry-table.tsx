import { Eraser } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "@/components/ui/link";
import type { AuditEntry } from "@/server/contract/audit";
import { verdictSchema } from "@/server/contract/policy";
import { excerpt } from "@/server/contract/values";
import { setUrlState } from "../data/url-state";
import { Badge } from "../ui/badge";
import { shortId } from "../ui/format";
import { Status } from "../ui/status";
import { Table, Td, Th, Tr } from "../ui/table";
import { Untrusted } from "../ui/text";
import { RelativeTime } from "../ui/time";
import { actorOf, describeEntry, detailsOf, reasonOf } from "./describe-entry";

const ROW_CHARS = 200;

export function EntryBadges({ entry }: { entry: AuditEntry }): ReactNode {
  const verdict = verdictSchema.safeParse(detailsOf(entry).verdict).data;
  return (
    <>
      {verdict && <Status of="verdict" value={verdict} />}
      {entry.redacted && <Badge icon={Eraser}>Redacted</Badge>}
    </>
  );
}

function EntryRow({ entry, selected }: { entry: AuditEntry; selected: boolean }): ReactNode {
  const { seq, subject, runId, actor } = entry;
  return (
    <Tr selected={selected} className="hover:bg-hover/60">
      <Td className="font-mono text-faint text-xs max-md:hidden">{seq}</Td>
      <Td className="max-md:py-2 max-md:pl-4">
        <div className="flex items-center gap-2">
          <button
            type="button"
            onClick={() => setUrlState({ entry: String(seq) })}
            className="truncate font-medium outline-none after:absolute after:inset-0 after:-outline-offset-2 after:outline-info focus-visible:after:outline-2 focus-visible:after:outline-solid"
          >
            {describeEntry(entry)}
          </button>
          <EntryBadges entry={entry} />
        </div>
        <p className="truncate text-muted text-xs md:hidden">
          <Untrusted text={[actorOf(entry), subject].filter(Boolean).join(" · ")} />
        </p>
      </Td>
      <Td className="max-md:hidden">
        {subject && (
          <span className="mr-2">
            <Untrusted text={subject} />
          </span>
        )}
        <span className="text-muted">
          <Untrusted text={excerpt(reasonOf(entry) ?? "", ROW_CHARS)} />
        </span>
      </Td>
      <Td className={actor ? "max-md:hidden" : "text-faint max-md:hidden"}>
        <Untrusted text={actorOf(entry)} />
      </Td>
      <Td className="max-xl:hidden">
        {runId && (
          <Link href={`/runs/${runId}`} className="link relative font-mono text-muted text-xs">
            {shortId(runId)}
          </Link>
        )}
      </Td>
      <Td className="text-right text-muted">
        <RelativeTime at={entry.at} />
      </Td>
    </Tr>
  );
}

export function EntryTable({ entries, selected }: { entries: AuditEntry[]; selected?: AuditEntry }): ReactNode {
  const head = (
    <>
      <Th className="w-22 max-md:hidden">Entry</Th>
      <Th className="max-md:pl-4 xl:w-80">What</Th>
      <Th className="max-md:hidden">Subject and reason</Th>
      <Th className="w-36 max-md:hidden">Who</Th>
      <Th className="w-24 max-xl:hidden">Run</Th>
      <Th className="w-24 text-right">When</Th>
    </>
  );
  return (
    <Table label="Audit entries" head={head}>
      {entries.map((entry) => (
        <EntryRow key={entry.id} entry={entry} selected={entry === selected} />
      ))}
    </Table>
  );
}
