import { Controller, type Type } from '@nestjs/common';
import { EventPattern, Payload } from '@nestjs/microservices';
import { dueDeliberation, type Delivery, type Subscription } from '#bus';
import { Platform } from '#operations';

/** A message only says where to look. What there is to do is read from the log, so a repeated one does no harm. */
export function stageController({ group: stage, topics }: Subscription): Type {
  @Controller()
  class StageController {
    constructor(private readonly platform: Platform) {}

    @EventPattern([...topics])
    async wake(@Payload() delivery: Delivery): Promise<void> {
      const id = dueDeliberation(delivery, stage);
      if (id !== undefined) await this.platform.work(id, stage);
    }
  }
  return StageController;
}
