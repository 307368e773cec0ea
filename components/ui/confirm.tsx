"use client";

import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { LIMITS } from "@/server/contract/limits";
import { ActionDialog } from "./action-dialog";
import { Field, Input } from "./field";

type ConfirmProps = {
  title: string;
  description: ReactNode;
  /** The verb on the button, such as "Cancel run". */
  action: string;
  danger?: boolean;
  disabled?: boolean;
  /** Ask only where the server records the answer. */
  askReason?: boolean;
  onConfirm: (reason: string) => Promise<unknown>;
  onClose: () => void;
  /** Further fields, above the reason. */
  children?: ReactNode;
};

/** Open while it is rendered. It closes once the server has agreed, and otherwise shows why not. */
export function Confirm({ danger = true, askReason, onConfirm, children, ...frame }: ConfirmProps): ReactNode {
  const [reason, setReason] = useState("");
  const confirm = useMutation({ mutationFn: () => onConfirm(reason.trim()), onSuccess: frame.onClose });
  return (
    <ActionDialog
      {...frame}
      danger={danger}
      busy={confirm.isPending}
      error={confirm.error}
      onSubmit={() => confirm.mutate()}
    >
      {children}
      {askReason && (
        <Field label="Reason" hint="Kept in the record, with your name.">
          <Input
            required
            pattern=".*\S.*"
            maxLength={LIMITS.commentChars}
            value={reason}
            onChange={(event) => setReason(event.target.value)}
          />
        </Field>
      )}
    </ActionDialog>
  );
}
