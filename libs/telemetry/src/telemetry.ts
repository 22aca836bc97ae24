import { collectDefaultMetrics, Registry } from 'prom-client';
import { FeedMetrics } from './feed-metrics';
import { FlowMetrics } from './flow-metrics';
import { InboundMetrics } from './inbound-metrics';
import { LabelGuard } from './labels';
import type { Logger } from './logger';
import { ModelMetrics } from './model-metrics';
import { OutletMetrics } from './outlet-metrics';

/** A large hospital has hundreds of wards and clinics, and an unmapped ICU must not be counted among `other`. */
const MOST_WARDS = 2000;

/** One process's metrics and log. */
export class Telemetry {
  readonly registry = new Registry();
  readonly feed = new FeedMetrics(this.registry);
  readonly flow = new FlowMetrics(this.registry);
  readonly inbound = new InboundMetrics(this.registry, new LabelGuard(MOST_WARDS));
  readonly model = new ModelMetrics(this.registry);
  readonly outlets = new OutletMetrics(this.registry);
  readonly contentType: string = this.registry.contentType;

  constructor(readonly logger: Logger) {}

  /** Adds CPU, memory, garbage collection and event-loop delay. They cannot be stopped, so only services do this. */
  watchProcess(): void {
    collectDefaultMetrics({ register: this.registry });
  }

  /** Every metric, in Prometheus's text format. */
  scrape(): Promise<string> {
    return this.registry.metrics();
  }
}
