"use client";

import { useQuery } from "@tanstack/react-query";
import { CircleCheck, CircleDashed, CircleX, FlaskConical } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Link } from "@/components/ui/link";
import type { Capability } from "@/server/contract/agent";
import type { Measurement, TestResult } from "@/server/contract/agent-tests";
import { Coverage } from "../capabilities/coverage";
import { useCan } from "../data/session";
import { trpc } from "../data/trpc";
import { Row, Rows } from "../registry/overview";
import type { Stored } from "../registry/queries";
import { Badge } from "../ui/badge";
import { Button } from "../ui/button";
import { Status } from "../ui/status";
import { RunTestsDialog } from "./run-tests-dialog";

function Verdict({ result }: { result?: TestResult }): ReactNode {
  if (result?.verdict === "pending") return <Status of="run" value={result.runStatus} plain />;
  return (
    <span className="inline-flex items-center gap-1.5 align-middle [&_svg]:size-3.5">
      {result?.verdict === "passed" && (
        <>
          <CircleCheck className="text-good" />
          Passed
        </>
      )}
      {result?.verdict === "failed" && (
        <>
          <CircleX className="text-bad" />
          Failed
        </>
      )}
      {!result && (
        <>
          <CircleDashed className="text-muted" />
          Not run
        </>
      )}
    </span>
  );
}

function CapabilityRow({ capability, measured }: { capability: Capability; measured?: Measurement }): ReactNode {
  const { name, description, domains, complexity, testCoverage, tests = [] } = capability;
  const results = measured?.results ?? [];
  const testNames = [...new Set([...results, ...tests].map((test) => test.name))];
  return (
    <Row>
      <span className="font-medium">{name}</span>
      <span className="min-w-40 flex-1 text-muted">{description}</span>
      {[...new Set(domains)].map((domain) => (
        <Badge key={domain}>{domain}</Badge>
      ))}
      <span className="text-faint text-xs">{complexity} complexity</span>
      <div className="w-full">
        <Coverage declared={testCoverage ?? null} tests={tests.length} measured={measured ?? null} />
      </div>
      {testNames.length > 0 && (
        <ul
          aria-label={`Tests of ${name}`}
          className="mt-1 flex w-full flex-col gap-1.5 rounded-md bg-sunken px-3 py-2"
        >
          {testNames.map((test) => {
            const result = results.find((candidate) => candidate.name === test);
            return (
              <li key={test} className="grid grid-cols-[5.5rem_minmax(0,1fr)] items-start gap-x-2">
                <Verdict result={result} />
                <div>
                  {result ? (
                    <Link href={`/runs/${result.runId}`} className="link">
                      {test}
                    </Link>
                  ) : (
                    test
                  )}
                  {result?.verdict === "failed" && <p className="text-muted">{result.reasons.join(" ")}</p>}
                </div>
              </li>
            );
          })}
        </ul>
      )}
    </Row>
  );
}

export function CapabilitiesSection({ agent }: { agent: Stored<"Agent"> }): ReactNode {
  const query = useQuery(trpc.capabilities.results.queryOptions({ name: agent.name }));
  const mayRun = useCan("operate") && agent.enabled && agent.capabilities.some(({ tests }) => tests?.length);
  const [asking, setAsking] = useState(false);
  const measurements = query.data?.items;
  return (
    <>
      <Rows
        title="Capabilities"
        error={query.error}
        actions={
          mayRun && (
            <Button size="sm" icon={FlaskConical} onClick={() => setAsking(true)}>
              Run tests
            </Button>
          )
        }
        empty={
          agent.generalist
            ? "None in particular: it is a generalist."
            : "None. Name this agent in a run to give it a task."
        }
      >
        {measurements &&
          agent.capabilities.map((capability) => (
            <CapabilityRow
              key={capability.name}
              capability={capability}
              measured={measurements.find((measured) => measured.capability === capability.name)}
            />
          ))}
      </Rows>
      {asking && <RunTestsDialog agent={agent} onClose={() => setAsking(false)} />}
    </>
  );
}
