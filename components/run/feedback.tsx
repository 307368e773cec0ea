import { type ReactNode, useState } from "react";
import type { Feedback } from "@/server/contract/feedback";
import { LIMITS } from "@/server/contract/limits";
import { type Delegation, hasEnded, type Run } from "@/server/contract/runs";
import { refresh } from "../data/live";
import { useCan } from "../data/session";
import { api, trpc } from "../data/trpc";
import { Button } from "../ui/button";
import { Confirm } from "../ui/confirm";
import { Field, Textarea } from "../ui/field";
import { Status } from "../ui/status";
import { VOCABULARY } from "../ui/status-vocabulary";
import { Prose, Untrusted } from "../ui/text";
import { RelativeTime } from "../ui/time";

const RATINGS = ["good", "bad"] as const;
type Rating = (typeof RATINGS)[number];

type Subject = { id: string; delegationId?: string };

function FeedbackDialog({
  subject,
  rating,
  onClose,
}: {
  subject: Subject;
  rating: Rating;
  onClose: () => void;
}): ReactNode {
  const [comment, setComment] = useState("");
  async function send(): Promise<void> {
    await api.runs.feedback.mutate({ ...subject, ok: rating === "good", comment: comment.trim() || undefined });
    await refresh(trpc.runs.get.pathKey());
  }
  return (
    <Confirm
      title={`Mark this ${subject.delegationId ? "work" : "run"} as ${rating}?`}
      description="In trust and in reports, this counts in place of how it ended. You can change it later."
      action={`Mark as ${rating}`}
      danger={false}
      onConfirm={send}
      onClose={onClose}
    >
      <Field label="Comment" aside="optional">
        <Textarea maxLength={LIMITS.commentChars} value={comment} onChange={({ target }) => setComment(target.value)} />
      </Field>
    </Confirm>
  );
}

type FeedbackBarProps = { label: string; question: string; subject: Subject; feedback: Feedback | null };

function FeedbackBar({ label, question, subject, feedback }: FeedbackBarProps): ReactNode {
  const [rating, setRating] = useState<Rating | null>(null);
  const mayGive = useCan("feedback");
  if (!feedback && !mayGive) return null;
  return (
    <section aria-label={label} className="flex flex-col gap-1.5 rounded-lg border px-3 py-2">
      <div className="flex flex-wrap items-center gap-2">
        <p className="wrap-anywhere mr-auto text-muted">
          {feedback ? (
            <>
              <Status of="feedback" value={feedback.ok ? "good" : "bad"} /> marked by{" "}
              <Untrusted text={feedback.by.name} />, <RelativeTime at={feedback.at} />
            </>
          ) : (
            question
          )}
        </p>
        {mayGive && (
          <div className="flex gap-2">
            {RATINGS.map((each) => (
              <Button key={each} size="sm" icon={VOCABULARY.feedback[each].icon} onClick={() => setRating(each)}>
                {VOCABULARY.feedback[each].word}
              </Button>
            ))}
          </div>
        )}
      </div>
      {feedback?.comment && <Prose text={feedback.comment} className="border-line-strong border-l-2 pl-2 text-muted" />}
      {rating && <FeedbackDialog subject={subject} rating={rating} onClose={() => setRating(null)} />}
    </section>
  );
}

export function RunFeedback({ run: { id, status, feedback } }: { run: Run }): ReactNode {
  if (!hasEnded(status)) return null;
  return (
    <FeedbackBar
      label="Feedback on the run"
      question="Was this run's result good?"
      subject={{ id }}
      feedback={feedback}
    />
  );
}

export function DelegationFeedback({ run, delegation }: { run: Run; delegation: Delegation }): ReactNode {
  const { id, agent, outcome, startedAt, feedback } = delegation;
  const hasOutcome = outcome !== null && outcome !== "cancelled" && startedAt !== null;
  const isSameAsRun = hasEnded(run.status) && run.delegations.length === 1 && feedback?.at === run.feedback?.at;
  if (!hasOutcome || isSameAsRun) return null;
  return (
    <FeedbackBar
      label={`Feedback on ${agent}`}
      question="Was this agent's part good?"
      subject={{ id: run.id, delegationId: id }}
      feedback={feedback}
    />
  );
}
