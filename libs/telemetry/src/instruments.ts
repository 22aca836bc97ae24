import { Counter, Gauge, Histogram, type Registry } from 'prom-client';
import { LabelGuard } from './labels';

/** A scrape must answer even while the database or the broker does not. */
const SAMPLE_TIMEOUT_MS = 2000;

export type Labels<Name extends string> = Readonly<Record<Name, string>>;
export type Add<Name extends string> = (labels: Labels<Name>, amount?: number) => void;
export type Observe<Name extends string> = (labels: Labels<Name>, value: number) => void;
export type Sample<Name extends string> = Labels<Name> & { readonly value: number };
export type Sampler<Name extends string> = () => readonly Sample<Name>[] | Promise<readonly Sample<Name>[]>;
/** Adds a source that is read at each scrape, and returns the function that removes it. */
export type Watch<Name extends string> = (sampler: Sampler<Name>) => () => void;

/** Undefined where the source fails or is slow. A source that is still busy is not asked again. */
function withTimeout<Name extends string>(sampler: Sampler<Name>): () => Promise<readonly Sample<Name>[] | undefined> {
  let reading: Promise<readonly Sample<Name>[] | undefined> | undefined;
  return () => {
    reading ??= Promise.resolve()
      .then(sampler)
      .catch(() => undefined)
      .finally(() => (reading = undefined));
    return Promise.race([
      reading,
      new Promise<undefined>((resolve) => setTimeout(() => resolve(undefined), SAMPLE_TIMEOUT_MS).unref()),
    ]);
  };
}

/** Makes the metrics of one registry, with bounded labels. */
export abstract class Instruments {
  constructor(
    private readonly registry: Registry,
    private readonly guard = new LabelGuard(),
  ) {}

  protected counter<const Name extends string>(name: string, help: string, labelNames: readonly Name[]): Add<Name> {
    const counter = new Counter({ name, help, labelNames, registers: [this.registry] });
    return (labels, amount = 1) => counter.inc(this.guard.bound(labels), amount);
  }

  protected histogram<const Name extends string>(
    name: string,
    help: string,
    labelNames: readonly Name[],
    buckets: number[],
  ): Observe<Name> {
    const histogram = new Histogram({ name, help, labelNames, buckets, registers: [this.registry] });
    return (labels, value) => histogram.observe(this.guard.bound(labels), value);
  }

  /** A value that cannot be read is left out of the scrape, and never shown stale or as zero. */
  protected gauge<const Name extends string>(name: string, help: string, labelNames: readonly Name[]): Watch<Name> {
    const sources = new Set<ReturnType<typeof withTimeout<Name>>>();
    const collect = async (): Promise<void> => {
      const readings = await Promise.all([...sources].map((read) => read()));
      gauge.reset();
      if (labelNames.length === 0) gauge.remove();
      for (const { value, ...labels } of readings.flatMap((samples) => samples ?? [])) {
        gauge.set(this.guard.bound(labels as unknown as Labels<Name>), value);
      }
    };
    const gauge = new Gauge({ name, help, labelNames, collect, registers: [this.registry] });
    return (sampler) => {
      const source = withTimeout(sampler);
      sources.add(source);
      return () => void sources.delete(source);
    };
  }
}
