import clsx from "clsx";
import { LoaderCircle } from "lucide-react";
import type { ReactNode } from "react";
import { Badge, TONE_TEXT } from "./badge";
import { type StatusValues, type Term, VOCABULARY } from "./status-vocabulary";

type StatusProps<Of extends keyof StatusValues> = {
  of: Of;
  value: StatusValues[Of];
  /** Without the tint, for rows, where a column of badges would shout. */
  plain?: boolean;
};

export function Status<Of extends keyof StatusValues>({ of, value, plain }: StatusProps<Of>): ReactNode {
  const { word, icon: Icon, tone, meaning }: Term = VOCABULARY[of][value];
  const icon = <Icon className={clsx(TONE_TEXT[tone], Icon === LoaderCircle && "motion-safe:animate-spin")} />;
  return plain ? (
    <span title={meaning} className="inline-flex items-center gap-1.5 whitespace-nowrap align-middle [&_svg]:size-3.5">
      {icon}
      {word}
    </span>
  ) : (
    <Badge tone={tone} title={meaning}>
      {icon}
      {word}
    </Badge>
  );
}
