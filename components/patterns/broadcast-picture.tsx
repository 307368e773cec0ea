import type { ReactNode } from "react";
import { Picture, type PictureProps, SideBySide } from "./picture";
import { StepCard } from "./step-card";

export function BroadcastPicture({ request, steps }: PictureProps<"broadcast">): ReactNode {
  const answered = steps.filter(({ status }) => status === "succeeded").length;
  const needed = request.minSuccess ?? steps.length;
  return (
    <Picture
      title="Answers"
      summary={`${answered} of ${steps.length} answered. The run needs ${needed === steps.length ? "all" : `at least ${needed}`}.`}
    >
      <SideBySide label="Answers">
        {steps.map((step) => (
          <li key={step.id} className="min-w-0">
            <StepCard step={step} chars={800} />
          </li>
        ))}
      </SideBySide>
    </Picture>
  );
}
