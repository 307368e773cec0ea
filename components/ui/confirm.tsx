"use client";

import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useId, useState } from "react";
import { LIMITS } from "@/server/contract/limits";
import { Button } from "./button";
import { Dialog } from "./dialog";
import { Field, Input } from "./field";
import { ErrorNotice } from "./states";

type ConfirmProps = {
  title: string;
  description: ReactNode;
  /** The verb on the button, such as "Cancel run". */
  action: string;
  /** Ask only where the server records the answer. */
  askReason?: boolean;
  onConfirm: (reason: string) => Promise<unknown>;
  onClose: () => void;
  /** Further fields, above the reason. */
  children?: ReactNode;
};

/** Open while it is rendered. It closes once the server has agreed, and otherwise shows why not. */
export function Confirm({
  title,
  description,
  action,
  askReason,
  onConfirm,
  onClose,
  children,
}: ConfirmProps): ReactNode {
  const formId = useId();
  const [reason, setReason] = useState("");
  const confirm = useMutation({ mutationFn: () => onConfirm(reason.trim()), onSuccess: onClose });
  return (
    <Dialog
      open
      onClose={onClose}
      title={title}
      description={description}
      footer={
        <>
          <Button onClick={onClose}>Go back</Button>
          <form
            id={formId}
            onSubmit={(event) => {
              event.preventDefault();
              event.stopPropagation();
              confirm.mutate();
            }}
          >
            <Button type="submit" variant="danger" busy={confirm.isPending}>
              {action}
            </Button>
          </form>
        </>
      }
    >
      {(children || askReason || confirm.error) && (
        <>
          {children}
          {askReason && (
            <Field label="Reason" hint="Kept in the record, with your name.">
              <Input
                form={formId}
                required
                pattern=".*\S.*"
                maxLength={LIMITS.commentChars}
                value={reason}
                onChange={(event) => setReason(event.target.value)}
              />
            </Field>
          )}
          <ErrorNotice error={confirm.error} />
        </>
      )}
    </Dialog>
  );
}
