"use client";

import { type ReactNode, useState } from "react";
import type { McpTool } from "@/server/contract/mcp";
import { Badge } from "../ui/badge";
import { Button } from "../ui/button";
import { Card } from "../ui/card";
import { Checkbox } from "../ui/checkbox";
import { Input } from "../ui/field";
import { LongText } from "../ui/long-text";
import { Untrusted } from "../ui/text";
import { McpHints } from "./mcp-hints";

const DESCRIPTION_CHARS = 200;

type McpToolPickerProps = {
  tools: McpTool[];
  picked: McpTool[];
  /** The name that a tool already has here, if it has been added before. */
  addedAs: (tool: McpTool) => string | undefined;
  onPick: (tools: McpTool[]) => void;
  onDrop: (tool: McpTool) => void;
};

export function McpToolPicker({ tools, picked, addedAs, onPick, onDrop }: McpToolPickerProps): ReactNode {
  const [search, setSearch] = useState("");
  const shown = tools.filter((tool) => `${tool.name} ${tool.description}`.toLowerCase().includes(search.toLowerCase()));
  const open = shown.filter((tool) => !tool.fault && !addedAs(tool) && !picked.includes(tool));
  return (
    <>
      <div className="flex items-center gap-2">
        <Input
          type="search"
          aria-label="Filter the server's tools"
          placeholder="Filter…"
          value={search}
          onChange={({ target }) => setSearch(target.value)}
        />
        <Button disabled={open.length === 0} onClick={() => onPick(open)}>
          Pick all
        </Button>
      </div>
      <Card>
        {shown.length === 0 && <p className="px-3 py-2.5 text-muted">No tool matches this filter.</p>}
        <ul aria-label="The server's tools" className="max-h-112 divide-y overflow-y-auto">
          {shown.map((tool) => (
            <li key={tool.name} className="flex gap-3 px-3 py-2.5">
              <div className="pt-0.5">
                <Checkbox
                  aria-label={`Pick ${tool.name}`}
                  disabled={tool.fault !== null}
                  checked={picked.includes(tool)}
                  onCheckedChange={(checked) => (checked ? onPick([tool]) : onDrop(tool))}
                />
              </div>
              <div className="wrap-anywhere min-w-0 flex-1">
                <div className="flex flex-wrap items-baseline gap-x-3">
                  <code className="font-medium">
                    <Untrusted text={tool.name} kind="value" />
                  </code>
                  {addedAs(tool) && <Badge>Added as {addedAs(tool)}</Badge>}
                  <McpHints hints={tool.hints} />
                </div>
                <div className="text-muted">
                  <LongText text={tool.description} chars={DESCRIPTION_CHARS} />
                </div>
                {tool.fault && <p className="text-bad text-xs">{tool.fault}</p>}
              </div>
            </li>
          ))}
        </ul>
      </Card>
    </>
  );
}
