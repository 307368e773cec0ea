"use client";

import { SlidersHorizontal } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { Agent } from "@/server/contract/agent";
import { CalibrationPanel } from "../calibration/calibration-panel";
import { useCan } from "../data/session";
import { ResourceLink } from "../registry/overview";
import { Button } from "../ui/button";
import { Card, Section } from "../ui/card";
import { thresholdsOf } from "./use-trust";

export function ThresholdsSection({ agent }: { agent: Agent }): ReactNode {
  const [open, setOpen] = useState(false);
  const suggest = useCan("configure") && (
    <Button size="sm" icon={SlidersHorizontal} onClick={() => setOpen(true)}>
      Suggest thresholds
    </Button>
  );
  return (
    <Section title="Thresholds" actions={suggest}>
      <Card className="flex flex-wrap items-center gap-x-3 px-3 py-2.5">
        <ResourceLink kind="Thresholds" name={thresholdsOf(agent)} />
        <span className="text-muted">It works under this set, unless a run names another.</span>
      </Card>
      {open && <CalibrationPanel agent={agent} onClose={() => setOpen(false)} />}
    </Section>
  );
}
