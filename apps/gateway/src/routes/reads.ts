import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { ConsiliumError, NotFoundError } from '#engine';
import { isOutage, type AccessDetails } from '#event-log';
import { Audit, Deliberations, Host, type Moment } from '#platform';
import type { Caller } from '../access/caller';

/** Polling for a result, or dragging the replay slider, is one read. */
const REPEAT_MILLISECONDS = 60_000;

/** Writes the access log before anything is shown, so a read that cannot be logged does not happen. */
@Injectable()
export class Reads {
  private readonly recent = new LRUCache<string, true>({ max: 50_000, ttl: REPEAT_MILLISECONDS });

  constructor(
    private readonly deliberations: Deliberations,
    private readonly audit: Audit,
    private readonly host: Host,
  ) {}

  /** Returns the id of the deliberation that `reference` names, once the read is logged. */
  async open(caller: Caller, action: string, reference: string, moment?: Moment): Promise<string> {
    const id = await this.resolve(caller, reference, moment);
    await this.log(caller.name, action, [id]);
    return id;
  }

  /** Returns the id of the deliberation that `reference` names, if the caller may see it. */
  async resolve(caller: Caller, reference: string, moment?: Moment): Promise<string> {
    const find = (): Promise<string> => this.deliberations.resolve(reference, moment);
    return this.withinWards(caller, reference, find, (id) => id);
  }

  /** Another ward's record gets the same answer as one that never was, or that was erased or withdrawn. */
  async withinWards<Found>(
    { name, wards }: Caller,
    reference: string,
    find: () => Found | Promise<Found>,
    idOf: (found: Found) => string,
  ): Promise<Found> {
    if (!wards) return find();
    const hidden = new NotFoundError(`nothing in your wards has the id '${reference}'`);
    let found: Found;
    try {
      found = await find();
    } catch (error) {
      throw error instanceof ConsiliumError && !isOutage(error) ? hidden : error;
    }
    const id = idOf(found);
    if (await (await this.host.log()).directory.isInWards(id, wards)) return found;
    await this.log(name, 'refused another ward', [id], { refused: 404 });
    throw hidden;
  }

  /** Logs the rows that a list is about to show, apart from those that the same caller's lists have just shown. */
  async list(who: string, ids: readonly string[]): Promise<void> {
    const nameOf = (id?: string): string => JSON.stringify([who, 'list', id ? [id] : []]);
    const listed = ids.filter((id) => !this.recent.has(nameOf(id)));
    if (listed.length === 0 && this.recent.has(nameOf())) return;
    await this.audit.logAccess(who, 'list', [], { listed });
    for (const id of [undefined, ...listed]) this.recent.set(nameOf(id), true);
  }

  async log(who: string, action: string, ids: readonly string[] = [], details?: AccessDetails): Promise<void> {
    const name = JSON.stringify([who, action, ids]);
    if (this.recent.has(name)) return;
    await this.audit.logAccess(who, action, ids, details);
    this.recent.set(name, true);
  }
}
