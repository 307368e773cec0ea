import pino, { type Logger } from "pino";

/** JSON lines on standard error, so that standard output stays readable for the person who started the server. */
export const log: Logger = pino(
  { level: "info", timestamp: pino.stdTimeFunctions.isoTime, formatters: { level: (level) => ({ level }) } },
  pino.destination({ fd: 2, sync: true }),
);
