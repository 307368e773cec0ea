import { ArrowRight } from "lucide-react";
import type { ReactNode } from "react";
import { plural } from "../ui/format";
import { Picture, type PictureProps } from "./picture";
import { StepCard } from "./step-card";

export function PipelinePicture({ request, steps }: PictureProps<"pipeline">): ReactNode {
  const stages = request.steps.map((spec, index) => ({ spec, number: index + 1, step: steps[index] }));
  const done = steps.filter(({ status }) => status === "succeeded").length;
  return (
    <Picture title="Pipeline" summary={`${done} of ${plural(stages.length, "stage")} done.`}>
      <ol aria-label="Stages" className="grid gap-6 sm:grid-cols-[repeat(auto-fit,minmax(15rem,1fr))] sm:gap-y-3">
        {stages.map(({ spec, number, step }) => (
          <li key={number} className="relative min-w-0">
            <StepCard step={step} spec={spec} heading={`Stage ${number}${spec.name ? `: ${spec.name}` : ""}`} />
            {number < stages.length && (
              <ArrowRight className="absolute text-faint max-sm:-bottom-5 max-sm:left-4 max-sm:rotate-90 sm:top-8 sm:-right-5" />
            )}
          </li>
        ))}
      </ol>
    </Picture>
  );
}
