import type { CustomTransportStrategy, Server } from '@nestjs/microservices';

export type Headers = Readonly<Record<string, string>>;

export interface BusMessage {
  /** Without the installation's prefix: `case.submitted`. */
  readonly topic: string;
  readonly key: string | Uint8Array | null;
  readonly value: string | Uint8Array | null;
  readonly headers: Headers;
  /** Headers that say where to find the value. They travel in its place where it is too large. */
  readonly reference?: Headers;
}

/** A message as a handler gets it, byte for byte as it was sent, on every attempt. */
export interface Delivery extends BusMessage {
  readonly sentAt: Date;
  /** Aborted when the service begins to stop. A handler that has not started its real work may give up. */
  readonly stopping: AbortSignal;
}

export interface ListenerOptions {
  /** Each group gets every message of its topics, and its members share them out. */
  readonly group: string;
  /** Handles the messages of one key one after the other. */
  readonly ordered?: boolean;
  /** Such a message counts as handled, and takes no place in the window. */
  skips?(message: BusMessage): boolean;
  /**
   * What a handler's error means. `refused`: the message can never succeed, and is set aside at once. `outage`: it
   * is tried until it succeeds. `unknown`: it is tried a few times, and then set aside.
   */
  classify(error: unknown): 'refused' | 'outage' | 'unknown';
  /** Why this member cannot work just now. With Kafka it then leaves its partitions to the others. */
  standsAside?(): string | undefined;
  /** Told of each message that was set aside. With Kafka it is then on the dead-letter topic. */
  onSetAside?(message: BusMessage, error: unknown): void;
}

export interface ListenerState {
  /** Why it takes no messages. */
  readonly stopped?: string;
  /** The outage that its handlers are waiting out. */
  readonly waiting?: string;
}

/** A Nest transport: its `@EventPattern` handlers name topics, and get a `Delivery`. */
export type Listener = Pick<Server, 'addHandler'> & CustomTransportStrategy & { state(): ListenerState };

/** Delivers at least once. */
export interface Bus {
  /** Resolves when the bus has taken every message. Messages of one topic and key keep their order. */
  publish(messages: readonly BusMessage[]): Promise<void>;
  listener(options: ListenerOptions): Listener;
  close(): Promise<void>;
}

export type BusLogger = Record<'info' | 'warn' | 'error', (fields: object, message: string) => void>;

export function bytesOf(content: BusMessage['value']): Buffer {
  if (content === null) return Buffer.alloc(0);
  if (typeof content === 'string') return Buffer.from(content);
  return Buffer.from(content.buffer, content.byteOffset, content.byteLength);
}

/** Kafka keeps the capitals in a header's name, and producers that come from HTTP write `Content-Type`. */
export function headerOf({ headers }: BusMessage, name: string): string | undefined {
  return headers[name] ?? Object.entries(headers).find(([written]) => written.toLowerCase() === name)?.[1];
}
