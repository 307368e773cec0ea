import { expect, test } from "vitest";
import { explainNetworkError } from "./send-error";

test.each([
  ["ENOTFOUND", "DNS does not know the name model.example", true],
  ["EAI_AGAIN", "DNS look-up of model.example got no answer", false],
  ["DEPTH_ZERO_SELF_SIGNED_CERT", "TLS certificate of model.example was refused", true],
  ["ERR_TLS_CERT_ALTNAME_INVALID", "TLS certificate of model.example was refused", true],
  ["ETIMEDOUT", "timed out", false],
])("explains %s", (code, words, lasting) => {
  const error = explainNetworkError(Object.assign(new Error("x"), { code }), new URL("https://model.example"), false);
  expect(error).toMatchObject({ message: expect.stringContaining(words), lasting });
});
