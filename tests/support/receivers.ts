import { once } from "node:events";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { type ParsedMail, simpleParser } from "mailparser";
import { SMTPServer, type SMTPServerOptions } from "smtp-server";
import { serveOnLoopback } from "./loopback";

export type Hook = { url: string; headers: Record<string, string>; raw: string; at: number };
type Answer = { status?: number; headers?: Record<string, string>; body?: string } | "hang" | undefined;

/** An HTTP server that keeps what it is sent. It answers 200 unless `answer` says otherwise. */
export async function startHookReceiver(answer: (hook: Hook, index: number) => Answer | Promise<Answer> = () => ({})) {
  const hooks: Hook[] = [];
  const server = await serveOnLoopback(async (request, response) => {
    const raw = await text(request).catch(() => "");
    const hook = { url: request.url ?? "", headers: request.headers as Hook["headers"], raw, at: Date.now() };
    const reply = await answer(hook, hooks.push(hook) - 1);
    if (reply !== "hang") response.writeHead(reply?.status ?? 200, reply?.headers).end(reply?.body);
  });
  return { ...server, hooks, bodies: () => hooks.map(({ raw }) => JSON.parse(raw)) };
}

export function smtpRefusal(responseCode: number, message: string) {
  return Object.assign(new Error(message), { responseCode });
}

/** An SMTP server that keeps what it is sent, and then lets `refuse` turn it down. It has no TLS unless asked. */
export async function startMailReceiver(options: SMTPServerOptions = {}, refuse?: (index: number) => Error | null) {
  const mails: (ParsedMail & { recipients: string[]; secure: boolean })[] = [];
  const server = new SMTPServer({
    authOptional: true,
    allowInsecureAuth: true,
    disableReverseLookup: true,
    disabledCommands: ["STARTTLS"],
    closeTimeout: 1,
    async onData(stream, { envelope, secure }, done) {
      const recipients = envelope.rcptTo.map(({ address }) => address);
      const count = mails.push({ ...(await simpleParser(stream)), recipients, secure });
      done(refuse?.(count - 1));
    },
    ...options,
  });
  // Some tests make the client hang up.
  server.on("error", () => {});
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.server.address() as AddressInfo;
  const connector = {
    type: "email",
    host: "127.0.0.1",
    port,
    security: "none",
    from: "watchbill@example.com",
    to: ["approver@example.com"],
  };
  return { mails, connector, close: () => server.close() };
}
