import { Socket } from "node:net";
import pg from "pg";

/** `pg` writes each statement to the socket by itself, and a write costs more than the rest of a short statement. */
export class BatchingClient extends pg.Client {
  private readonly socket: Socket;

  constructor(config?: pg.ClientConfig) {
    const socket = new Socket();
    super({ ...config, stream: () => socket });
    this.socket = socket;
  }

  /** Makes the statements that are sent in this tick leave in one write. Under TLS, each still leaves by itself. */
  batch(): void {
    if (this.socket.writableCorked > 0) return;
    this.socket.cork();
    process.nextTick(() => this.socket.uncork());
  }
}
