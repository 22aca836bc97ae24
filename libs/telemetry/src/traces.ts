import { randomBytes } from 'node:crypto';
import {
  type Attributes,
  ROOT_CONTEXT,
  type SpanContext,
  SpanKind,
  SpanStatusCode,
  trace,
  TraceFlags,
  type Tracer,
} from '@opentelemetry/api';
import { OTLPTraceExporter } from '@opentelemetry/exporter-trace-otlp-http';
import { detectResources, envDetector, resourceFromAttributes } from '@opentelemetry/resources';
import { BasicTracerProvider, BatchSpanProcessor, TraceIdRatioBasedSampler } from '@opentelemetry/sdk-trace-base';

export interface SpanOptions {
  readonly kind?: keyof typeof SpanKind;
  readonly attributes?: Attributes;
  /** Epoch milliseconds. Default: now. */
  readonly startedAt?: number;
  /** The W3C `traceparent` of whoever sent the work. */
  readonly sentBy?: string;
}

export interface OpenSpan {
  child(name: string, options?: SpanOptions): OpenSpan;
  /** A failure is told by its kind alone: an error's words may quote a case. */
  end(attributes?: Attributes, failure?: string): void;
}

const TRACEPARENT = /^00-([0-9a-f]{32})-([0-9a-f]{16})-([0-9a-f]{2})$/;

/**
 * A stream's id is its trace's id, and gives its root span's id too. So no context is stored or handed on, and a
 * trace stays whole through retries, crashes and the sweeper. Each process makes the same choice of what to sample.
 */
export class Traces {
  private readonly provider: BasicTracerProvider;
  private readonly sampler: TraceIdRatioBasedSampler;
  private readonly tracer: Tracer;
  /** Set while a root span is being started. */
  private root?: SpanContext;

  /** The exporter reads its address and headers from the standard OTEL_ variables. */
  constructor(share: number) {
    this.sampler = new TraceIdRatioBasedSampler(share);
    this.provider = new BasicTracerProvider({
      sampler: this.sampler,
      resource: resourceFromAttributes({ 'service.name': 'consilium' }).merge(
        detectResources({ detectors: [envDetector] }),
      ),
      spanProcessors: [new BatchSpanProcessor(new OTLPTraceExporter())],
      idGenerator: {
        generateTraceId: () => this.root?.traceId ?? randomBytes(16).toString('hex'),
        generateSpanId: () => this.root?.spanId ?? randomBytes(8).toString('hex'),
      },
    });
    this.tracer = this.provider.getTracer('consilium');
  }

  /** The span under which all of a stream's others stand. Whichever process finishes the stream starts it. */
  startRoot(streamId: string, name: string, options: SpanOptions): OpenSpan {
    this.root = this.rootOf(streamId);
    const span = this.startUnder(undefined, name, options);
    this.root = undefined;
    return span;
  }

  start(streamId: string, name: string, options: SpanOptions): OpenSpan {
    return this.startUnder(this.rootOf(streamId), name, options);
  }

  /** For a message about the stream, so that its reader can go on with the trace. */
  traceparent(streamId: string): string {
    const { traceId, spanId, traceFlags } = this.rootOf(streamId);
    return `00-${traceId}-${spanId}-0${traceFlags}`;
  }

  /** Sends what is left. A collector that is away loses spans, and nothing else. */
  close(): Promise<void> {
    return this.provider.shutdown().catch(() => undefined);
  }

  private rootOf(streamId: string): SpanContext {
    const traceId = streamId.replaceAll('-', '');
    const isSampled = Boolean(this.sampler.shouldSample(ROOT_CONTEXT, traceId).decision);
    return { traceId, spanId: traceId.slice(16), traceFlags: isSampled ? TraceFlags.SAMPLED : TraceFlags.NONE };
  }

  private startUnder(parent: SpanContext | undefined, name: string, options: SpanOptions = {}): OpenSpan {
    const { kind = 'INTERNAL', attributes, startedAt, sentBy = '' } = options;
    const [, traceId, spanId, flags = ''] = TRACEPARENT.exec(sentBy) ?? [];
    const links = traceId && spanId ? [{ context: { traceId, spanId, traceFlags: Number.parseInt(flags, 16) } }] : [];
    const context = parent ? trace.setSpanContext(ROOT_CONTEXT, parent) : ROOT_CONTEXT;
    const span = this.tracer.startSpan(
      name,
      { kind: SpanKind[kind], attributes, startTime: startedAt, links },
      context,
    );
    return {
      child: (...child) => this.startUnder(span.spanContext(), ...child),
      end(last = {}, failure) {
        if (failure !== undefined) span.setAttribute('error.type', failure).setStatus({ code: SpanStatusCode.ERROR });
        span.setAttributes(last).end();
      },
    };
  }
}
