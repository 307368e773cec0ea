/** The `Date` header counts whole seconds, so a smaller difference says nothing. */
const NOTICEABLE_MS = 2500;

let skewMs = 0;

export function noteServerTime(response: Response): Response {
  const skew = Date.parse(response.headers.get("date") ?? "") - Date.now();
  if (!Number.isNaN(skew)) skewMs = Math.abs(skew) > NOTICEABLE_MS ? skew : 0;
  return response;
}

/** Times on screen are the server's, and a browser's clock may be minutes out. */
export function serverNow(): number {
  return Date.now() + skewMs;
}
