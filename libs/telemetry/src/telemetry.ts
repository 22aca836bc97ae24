import { collectDefaultMetrics } from 'prom-client';
import { flowMetrics, type FlowMetrics } from './flow-metrics';
import { Instruments } from './instruments';
import type { Logger } from './logger';
import { modelMetrics, type ModelMetrics } from './model-metrics';

/** One process's metrics and log. */
export class Telemetry {
  readonly flow: FlowMetrics;
  readonly model: ModelMetrics;
  readonly contentType: string;
  private readonly instruments = new Instruments();

  constructor(readonly logger: Logger) {
    this.flow = flowMetrics(this.instruments);
    this.model = modelMetrics(this.instruments);
    this.contentType = this.instruments.registry.contentType;
  }

  /** Adds CPU, memory, garbage collection and event-loop delay. They cannot be stopped, so only services do this. */
  watchProcess(): void {
    collectDefaultMetrics({ register: this.instruments.registry });
  }

  /** Every metric, in Prometheus's text format. */
  scrape(): Promise<string> {
    return this.instruments.registry.metrics();
  }
}
