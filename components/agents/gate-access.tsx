"use client";

import { useMutation } from "@tanstack/react-query";
import { KeyRound } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { CreatedToken } from "@/server/contract/accounts";
import type { Tool } from "@/server/contract/tool";
import { api } from "../data/trpc";
import { Copyable } from "../settings/copyable";
import { Button } from "../ui/button";
import { CopyButton } from "../ui/copy";
import { ErrorNotice, Notice } from "../ui/states";
import { Tabs } from "../ui/tabs";
import { LANGUAGES, type Language, snippetFor } from "./snippets";

const TABS = LANGUAGES.map((value) => ({ value, label: value }));

export function createAgentToken(agent: string): Promise<CreatedToken> {
  return api.tokens.create.mutate({ name: agent, agent });
}

function CodeBlock({ label, text }: { label: string; text: string }): ReactNode {
  return (
    <figure aria-label={label} className="min-w-0 rounded-lg border bg-sunken">
      <figcaption className="flex items-center justify-between border-b py-0.5 pr-1 pl-3 text-faint text-xs">
        {label}
        <CopyButton text={text} label={`Copy: ${label}`} />
      </figcaption>
      <pre className="wrap-anywhere whitespace-pre-wrap p-3 text-xs leading-relaxed">{text}</pre>
    </figure>
  );
}

type GateAccessProps = { agent: string; tool: Pick<Tool, "name" | "inputSchema">; made?: CreatedToken };

/** A token that is bound to the agent, and a program that uses it. */
export function GateAccess({ agent, tool, made }: GateAccessProps): ReactNode {
  const [language, setLanguage] = useState<Language>("Python");
  const create = useMutation({ mutationFn: createAgentToken, gcTime: 0 });
  const token = (create.data ?? made)?.token;
  const { setup, code } = snippetFor(language, { url: window.location.origin, token: token ?? "its token", tool });
  return (
    <>
      {token ? (
        <Notice tone="info" title="Copy the token now. It is not shown again.">
          <div className="mt-2 flex flex-col gap-2">
            <Copyable label="token" text={token} />
            It speaks for {agent} alone, and can decide nothing. It lasts until you revoke it in Settings.
          </div>
        </Notice>
      ) : (
        <Button icon={KeyRound} className="self-start" busy={create.isPending} onClick={() => create.mutate(agent)}>
          Make a token
        </Button>
      )}
      <ErrorNotice error={create.error} />
      <Tabs label="Language" value={language} options={TABS} onChange={setLanguage}>
        <div className="flex flex-col gap-3">
          <CodeBlock
            label={language === "curl" ? "Set up the shell" : "Set up the shell, with the path of your checkout"}
            text={setup}
          />
          <CodeBlock label="Make a call" text={code} />
          <p className="text-faint text-xs">
            {language === "curl"
              ? "This only asks. Waiting for a decision, claiming the call and reporting its result are in docs/gate-service.md."
              : "The tool waits for any approval, then runs once with the approved arguments. If Watchbill is unreachable, it does not run."}
          </p>
        </div>
      </Tabs>
    </>
  );
}
