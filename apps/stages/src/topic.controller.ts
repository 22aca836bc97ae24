import { Controller, type Type } from '@nestjs/common';
import { EventPattern, Payload } from '@nestjs/microservices';
import { headerOf, type Delivery } from '#bus';
import { ErasedError, InputError } from '#engine';
import type { DeliberatingHost, InputTopic } from '#platform';
import { inputOf } from '#platform/bus/input';

/** Hands a workflow the messages of a topic that it declares. */
export function topicController(topic: InputTopic, host: DeliberatingHost): Type {
  @Controller()
  class TopicController {
    @EventPattern([topic.name])
    async receive(@Payload() delivery: Delivery): Promise<void> {
      const envelope = { sentAt: delivery.sentAt, header: (name: string) => headerOf(delivery, name) };
      const input = await inputOf(host, delivery).catch(async (error: unknown) => {
        if (error instanceof InputError) await topic.onUnreadable?.(host, envelope);
        throw error;
      });
      try {
        if (input) await topic.accept(host, input, envelope);
      } catch (error) {
        // A dead letter would be one more copy of what was erased.
        if (!(error instanceof ErasedError)) throw error;
      }
    }
  }
  return TopicController;
}
