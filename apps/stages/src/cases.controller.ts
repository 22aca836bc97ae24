import { Controller } from '@nestjs/common';
import { EventPattern, Payload } from '@nestjs/microservices';
import { dataOf, type Delivery } from '#bus';
import { ConflictError, ErasedError, InputError, UsageError } from '#engine';
import { Platform } from '#operations';
import { CASES, DEFAULT_WORKFLOW, WORKFLOW_HEADER } from '#operations/resources/bus-layout';
import { Door } from './door';

@Controller()
export class CasesController {
  private readonly door: Door;

  constructor(private readonly platform: Platform) {
    this.door = new Door(platform.settings.maxOpen, () => platform.deliberations.countRunnable());
  }

  @EventPattern([...CASES.topics])
  async receive(@Payload() delivery: Delivery): Promise<void> {
    const workflow = delivery.headers[WORKFLOW_HEADER] || DEFAULT_WORKFLOW;
    const registration = this.platform.workflows.get(workflow);
    if (!registration.readMessage) throw new InputError(`the ${workflow} workflow takes no messages`);
    const inputs = await registration.readMessage(dataOf(delivery), this.platform);

    // A message may hold several cases, and one that is refused does not keep the others out.
    let refusal: Error | undefined;
    for (const input of inputs) {
      try {
        await this.door.admit(delivery.stopping, () =>
          this.platform.deliberations.submit(workflow, input, { sentAt: delivery.sentAt }),
        );
      } catch (error) {
        // A dead letter would be one more copy of what was erased.
        if (error instanceof ErasedError) continue;
        if (error instanceof InputError || error instanceof ConflictError) refusal ??= error;
        // Intake waits for a faulty set-up to be mended, but not the set-up of a side workflow: that would stop every case.
        else if (error instanceof UsageError && workflow !== DEFAULT_WORKFLOW) throw new InputError(error.message);
        else throw error;
      }
    }
    if (refusal) throw refusal;
  }
}
