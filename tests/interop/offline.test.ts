import { expect, test } from "vitest";
import { startPython } from "./python";

test.each([`"socket.getaddrinfo", "outside.invalid", 443`, `"socket.connect", None, ("outside.invalid", 443)`])(
  "an attempt to leave loopback is stopped and noted: %s",
  async (event) => {
    // This raises the audit event alone. No socket is opened and no name is looked up.
    const python = await startPython("autogen", ["-c", `import sys; sys.audit(${event})`]);
    expect(await python.exited).toBe(1);
    expect(await python.strays()).toEqual(["outside.invalid"]);
  },
);
