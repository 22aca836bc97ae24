import type { EffectRecord, RecordedEvent, Usage } from '#engine';

/** The attempt that an event records, unless it is another kind of event or was erased. */
export function effectOf({ type, data }: RecordedEvent): EffectRecord | undefined {
  return type === 'effect.recorded' && data ? (data as EffectRecord) : undefined;
}

export function usageOf({ result }: EffectRecord): Usage | undefined {
  return (result as { usage?: Usage } | null | undefined)?.usage;
}
