import { Duplex } from 'node:stream';
import { MessageChannel, type MessagePort, type Worker } from 'node:worker_threads';
import type { WorkerRequest } from './embedded-worker.js';

/** What the `pg` driver needs of a socket, carried to the database's thread. Nothing else can connect to it. */
export class EmbeddedSocket extends Duplex {
  private port: MessagePort | undefined;

  constructor(private readonly worker: Worker) {
    super({ allowHalfOpen: false });
  }

  connect(): void {
    const { port1, port2 } = new MessageChannel();
    this.port = port1;
    port1.on('message', (bytes: Uint8Array) =>
      this.push(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length)),
    );
    port1.on('close', () => this.destroy());
    this.worker.postMessage({ connect: port2 } satisfies WorkerRequest, [port2]);
    process.nextTick(() => this.emit('connect'));
  }

  setNoDelay(): void {}

  ref(): void {
    this.port?.ref();
  }

  unref(): void {
    this.port?.unref();
  }

  override _read(): void {}

  /** The driver writes whole protocol messages, and corks those of one query into one write. */
  override _writev(writes: { chunk: Buffer }[], done: () => void): void {
    this.port?.postMessage(Buffer.concat(writes.map(({ chunk }) => chunk)));
    done();
  }

  override _final(done: () => void): void {
    done();
    this.destroy();
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    this.port?.close();
    done(error);
  }
}
