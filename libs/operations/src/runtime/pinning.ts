import { LRUCache } from 'lru-cache';
import { canonicalJson, type Pins } from '#engine';
import type { Platform } from '../platform';

/** A corpus that is added while a service runs reaches new deliberations after this long. */
const SERVICE_PIN_TTL_MS = 10_000;

/** Works out, and stores, what new deliberations depend on. A command does so once, so all its cases agree. */
export class Pinning {
  private readonly cache: LRUCache<string, Promise<Pins>>;

  constructor(private readonly platform: Platform) {
    this.cache = new LRUCache({ max: 100, ttl: platform.mode === 'service' ? SERVICE_PIN_TTL_MS : 0 });
  }

  pins(workflow: string, options: unknown): Promise<Pins> {
    const key = canonicalJson([workflow, options]);
    let pins = this.cache.get(key);
    if (!pins) {
      pins = this.pinAndStore(workflow, options);
      this.cache.set(key, pins);
      pins.catch(() => this.cache.delete(key));
    }
    return pins;
  }

  private async pinAndStore(workflow: string, options: unknown): Promise<Pins> {
    const pinned = await this.platform.workflows.get(workflow).pin(options, this.platform);
    return (await this.platform.log()).artifacts.store(pinned);
  }
}
