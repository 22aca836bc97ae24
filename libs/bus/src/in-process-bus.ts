import { Server } from '@nestjs/microservices';
import { isObservable, lastValueFrom } from 'rxjs';
import type { Bus, BusLogger, BusMessage, Delivery, Listener, ListenerOptions, ListenerState } from './bus';
import { Dispatcher, type DispatchSettings, type Job } from './dispatcher';

/** Nest's transport for stages that share a process. It keeps nothing: the log knows what is still due. */
class InProcessServer extends Server implements Listener {
  private readonly queue = new Set<Job>();
  private listening = false;
  private feeding = false;

  constructor(private readonly dispatcher: Dispatcher) {
    super();
  }

  listen(callback: () => void): void {
    this.listening = true;
    callback();
  }

  async close(): Promise<void> {
    if (!this.listening) return;
    this.listening = false;
    this.queue.clear();
    await this.dispatcher.drain();
  }

  on(): never {
    throw new Error('The in-process transport has no events');
  }

  unwrap(): never {
    throw new Error('The in-process transport has no client');
  }

  state(): ListenerState {
    return this.listening ? this.dispatcher.state() : { stopped: 'it is not listening' };
  }

  /** Returns whether it took the message. */
  offer(message: Omit<Delivery, 'stopping'>): boolean {
    const handler = this.messageHandlers.get(message.topic);
    if (!this.listening || !handler || this.dispatcher.skips(message)) return false;
    this.queue.add({
      message,
      handle: async (delivery) => {
        const result: unknown = await handler(delivery);
        if (isObservable(result)) await lastValueFrom(result, { defaultValue: undefined });
      },
    });
    if (!this.feeding) void this.feed();
    return true;
  }

  private async feed(): Promise<void> {
    this.feeding = true;
    // A Set keeps its order, and its iterator sees what is added meanwhile.
    for (const job of this.queue) {
      while (this.dispatcher.window.isFull) await this.dispatcher.window.nextVacancy();
      if (this.queue.delete(job)) this.dispatcher.dispatch(job);
    }
    this.feeding = false;
  }
}

export class InProcessBus implements Bus {
  private readonly groups = new Map<string, InProcessServer[]>();

  constructor(
    private readonly settings: DispatchSettings,
    private readonly logger: BusLogger,
  ) {}

  async publish(messages: readonly BusMessage[]): Promise<void> {
    const sentAt = new Date();
    for (const message of messages) {
      const sent = { ...message, sentAt };
      for (const members of this.groups.values()) members.some((member) => member.offer(sent));
    }
  }

  listener(options: ListenerOptions): Listener {
    const server = new InProcessServer(new Dispatcher(options, this.settings, this.logger));
    this.groups.set(options.group, [...(this.groups.get(options.group) ?? []), server]);
    return server;
  }

  async close(): Promise<void> {
    await Promise.all([...this.groups.values()].flat().map((server) => server.close()));
  }
}
