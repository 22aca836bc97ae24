import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { Platform, type Moment } from '#operations';

/** Polling for a result, or dragging the replay slider, is one read. */
const REPEAT_MILLISECONDS = 60_000;

/** Writes the access log before anything is shown, so a read that cannot be logged does not happen. */
@Injectable()
export class Reads {
  private readonly recent = new LRUCache<string, true>({ max: 50_000, ttl: REPEAT_MILLISECONDS });

  constructor(private readonly platform: Platform) {}

  /** Returns the id of the deliberation that `reference` names. */
  async open(who: string, action: string, reference: string, moment?: Moment): Promise<string> {
    const id = await this.platform.deliberations.resolve(reference, moment);
    await this.log(who, action, [id]);
    return id;
  }

  async log(who: string, action: string, ids: readonly string[] = []): Promise<void> {
    const name = JSON.stringify([who, action, ids]);
    if (this.recent.has(name)) return;
    await this.platform.audit.logAccess(who, action, ids);
    this.recent.set(name, true);
  }
}
