import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { type IncomingMessage, request } from "node:http";
import { createServer } from "node:https";
import { type AddressInfo, connect } from "node:net";
import { type Duplex, pipeline } from "node:stream";

/** A key and a certificate for 127.0.0.1, in one PEM text. */
function selfSigned() {
  const options = "-newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -keyout - -days 1";
  const names = "-subj /CN=127.0.0.1 -addext subjectAltName=IP:127.0.0.1";
  return execFileSync("openssl", `req -x509 ${options} ${names}`.split(" "), { encoding: "utf8", stdio: "pipe" });
}

/** Ends TLS on loopback as a plain nginx set-up does: it rewrites Host, and adds its peer to X-Forwarded-For. */
export async function startTlsProxy() {
  const pem = selfSigned();
  const tunnels = new Set<Duplex>();
  let target: URL;
  const forwarded = ({ headers, socket }: IncomingMessage) => ({
    ...headers,
    host: target.host,
    "x-forwarded-for": [headers["x-forwarded-for"], socket.remoteAddress].filter(Boolean).join(", "),
  });

  const server = createServer({ key: pem, cert: pem }, (req, res) => {
    const options = { path: req.url, method: req.method, headers: forwarded(req), agent: false };
    const upstream = request(target, options, (answer) => {
      pipeline(answer, res.writeHead(answer.statusCode ?? 502, answer.headers), () => {});
    });
    req.pipe(upstream.on("error", () => res.destroy()));
  });
  server.on("upgrade", (req, client) => {
    const upstream = connect(Number(target.port), target.hostname);
    const lines = Object.entries(forwarded(req)).map(([name, value]) => `${name}: ${value}\r\n`);
    upstream.write(`GET ${req.url} HTTP/1.1\r\n${lines.join("")}\r\n`);
    tunnels.add(client);
    pipeline(client, upstream, client, () => tunnels.delete(client));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");

  return {
    url: `https://127.0.0.1:${(server.address() as AddressInfo).port}`,
    ca: pem,
    /** Given later, because the server must first be told the proxy's address. */
    forwardTo(url: string) {
      target = new URL(url);
    },
    close() {
      for (const tunnel of tunnels) tunnel.destroy();
      server.close().closeAllConnections();
    },
  };
}
