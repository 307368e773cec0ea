import { X } from "lucide-react";
import type { ReactNode } from "react";
import type { ReportScope } from "@/server/contract/reports";
import { useAgents } from "../data/agents";
import { setUrlState } from "../data/url-state";
import { asWords, Choice, PATTERN_WORDS, Typed } from "../runs/filter-fields";
import { Button } from "../ui/button";
import { Select } from "../ui/field";
import { shortId } from "../ui/format";
import { Toolbar } from "../ui/page";
import { PERIODS } from "./periods";
import type { Period } from "./scope";

const CONTROL = "w-[calc(50%-0.25rem)] sm:w-36";

export function ScopeBar({ scope, period }: { scope: ReportScope; period: Period }): ReactNode {
  const agents = useAgents().data ?? [];
  const capabilities = agents.flatMap((agent) => agent.capabilities.map(({ name }) => name));

  function choosePeriod(name: string): void {
    const { from = null, to = null, timeZone = null } = name === "custom" ? scope : {};
    setUrlState({ period: name, from, to, timeZone });
  }

  return (
    <Toolbar>
      <Select
        aria-label="Period"
        className="w-full sm:w-36"
        value={period}
        onChange={({ target }) => choosePeriod(target.value)}
      >
        {Object.entries(PERIODS).map(([name, { label }]) => (
          <option key={name} value={name}>
            {label}
          </option>
        ))}
        <option value="custom">Choose days</option>
      </Select>
      {period === "custom" &&
        (["from", "to"] as const).map((name) => (
          <div key={name} className={CONTROL}>
            <Typed
              filter={scope}
              name={name}
              type="date"
              max="9999-12-31"
              aria-label={name === "from" ? "First day" : "Last day"}
            />
          </div>
        ))}
      <Choice
        filter={scope}
        name="agent"
        words={asWords(agents.map(({ name }) => name))}
        aria-label="Agent"
        className={CONTROL}
      />
      <Choice
        filter={scope}
        name="capability"
        words={asWords(capabilities)}
        aria-label="Capability"
        className={CONTROL}
      />
      <Choice filter={scope} name="pattern" words={PATTERN_WORDS} aria-label="Pattern" className={CONTROL} />
      <div className={CONTROL}>
        <Typed filter={scope} name="label" aria-label="Label" placeholder="Label: key=value" maxLength={301} />
      </div>
      {scope.runId && (
        <Button title="Report on all runs" onClick={() => setUrlState({ runId: null })}>
          Only run <span className="font-mono">{shortId(scope.runId)}</span>
          <X />
        </Button>
      )}
    </Toolbar>
  );
}
