"use client";

import type { ReactNode } from "react";
import { BacktestSection } from "../backtest/backtest-section";
import type { TrialsProps } from "../registry/editor";
import { FormSection } from "../registry/form-layout";
import { TryCall } from "./try-call";

export function PolicyTrials({ draft }: TrialsProps): ReactNode {
  return (
    <>
      <FormSection
        title="Try a call"
        about="Judged by this draft and the other policies, as you type. Nothing is sent."
      >
        <TryCall policy={draft?.kind === "Policy" ? draft : null} isDraft />
      </FormSection>
      <BacktestSection draft={draft} />
    </>
  );
}
