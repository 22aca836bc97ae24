import { Controller } from '@nestjs/common';
import { EventPattern, Payload } from '@nestjs/microservices';
import { dataOf, type Delivery } from '#bus';
import { ErasedError } from '#engine';
import { Platform } from '#operations';
import { OBSERVATIONS } from '#operations/resources/bus-layout';

@Controller()
export class ObservationsController {
  constructor(private readonly platform: Platform) {}

  @EventPattern([...OBSERVATIONS.topics])
  async receive(@Payload() delivery: Delivery): Promise<void> {
    const { acceptFragment } = await import('#operations/live/feed');
    try {
      await acceptFragment(this.platform, dataOf(delivery), { sentAt: delivery.sentAt });
    } catch (error) {
      // A dead letter would be one more copy of what was erased.
      if (!(error instanceof ErasedError)) throw error;
    }
  }
}
