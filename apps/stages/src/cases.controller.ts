import { Controller } from '@nestjs/common';
import { EventPattern, Payload } from '@nestjs/microservices';
import { headerOf, type Delivery } from '#bus';
import { ConflictError, ErasedError, InputError, UsageError } from '#engine';
import { Platform } from '#platform';
import { inputOf } from '#platform/bus/input';
import { CASES, WORKFLOW_HEADER } from '#platform/bus/layout';
import { IntakeThrottle } from './intake-throttle';

@Controller()
export class CasesController {
  private readonly throttle: IntakeThrottle;

  constructor(private readonly platform: Platform) {
    this.throttle = new IntakeThrottle(platform.settings.maxOpen, () => platform.deliberations.countRunnable());
  }

  @EventPattern([...CASES.topics])
  async receive(@Payload() delivery: Delivery): Promise<void> {
    const workflow = headerOf(delivery, WORKFLOW_HEADER) || this.platform.workflows.defaultName;
    const registration = this.platform.workflows.get(workflow);
    if (!registration.readMessage) throw new InputError(`the ${workflow} workflow takes no messages`);
    const message = await inputOf(this.platform, delivery);
    if (!message) return;
    const inputs = await registration.readMessage(message, this.platform, { sentAt: delivery.sentAt });

    // A message may hold several cases, and one that is refused does not keep the others out.
    let refusal: Error | undefined;
    for (const input of inputs) {
      try {
        await this.throttle.admit(delivery.stopping, () =>
          this.platform.deliberations.submit(workflow, input, {
            sentAt: delivery.sentAt,
            // A replica that has lost its partition may still hold an earlier version, which must not displace a later one.
            acceptedAt: delivery.sentAt,
            traceparent: headerOf(delivery, 'traceparent'),
          }),
        );
      } catch (error) {
        // A dead letter would be one more copy of what was erased.
        if (error instanceof ErasedError) continue;
        if (error instanceof InputError || error instanceof ConflictError) refusal ??= error;
        // Intake waits for a faulty set-up to be mended, but not the set-up of a side workflow: that would stop every case.
        else if (error instanceof UsageError && workflow !== this.platform.workflows.defaultName)
          throw new InputError(error.message);
        else throw error;
      }
    }
    if (refusal) throw refusal;
  }
}
