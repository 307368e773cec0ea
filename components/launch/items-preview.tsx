import type { ReactNode } from "react";
import { excerpt, isJsonObject, type Json } from "@/server/contract/values";
import { asText, valueAt } from "../registry/draft";
import { formatNumber } from "../ui/format";
import { Untrusted } from "../ui/text";

const ROWS = 5;
const COLUMNS = 4;

export function ItemsPreview({ items }: { items: Json[] }): ReactNode {
  const rows = items.slice(0, ROWS);
  const keys = rows.every(isJsonObject) ? [...new Set(rows.flatMap(Object.keys))] : [];
  const columns = keys.length > 0 ? keys.slice(0, COLUMNS).map((key) => [key]) : [[]];
  const hidden = [
    items.length > ROWS && `${formatNumber(items.length - ROWS)} more`,
    keys.length > COLUMNS && `the fields ${excerpt(keys.slice(COLUMNS).join(", "), 100)}`,
  ].filter(Boolean);
  return (
    <div className="overflow-hidden rounded-lg border text-xs">
      <table aria-label="The first items" className="w-full table-fixed">
        <thead className="bg-sunken text-left text-faint">
          <tr className="*:truncate *:px-2.5 *:py-1.5 *:font-medium">
            <th className="w-9">#</th>
            {columns.map(([key = "Item"]) => (
              <th key={key}>{key}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {[...rows.entries()].map(([place, item]) => (
            <tr key={place} className="border-t *:truncate *:px-2.5 *:py-1.5">
              <td className="text-faint tabular-nums">{place + 1}</td>
              {columns.map((path) => (
                <td key={path.join()}>
                  <Untrusted text={excerpt(asText(valueAt(item, path)), 200)} kind="value" />
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {hidden.length > 0 && <p className="truncate border-t px-2.5 py-1.5 text-faint">And {hidden.join(", and ")}</p>}
    </div>
  );
}
