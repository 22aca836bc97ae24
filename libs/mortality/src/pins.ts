import { digestOf } from '#engine';
import { findHead, type BundleSummary, type HeadSummary } from '#experts/pure';
import type { CorpusPin, EncoderPin } from '#knowledge/pure';
import type { ModelsPin } from '#llm/pure';
import { settingsSchema, type MortalitySettings } from './settings/settings';

export const RULES_PANEL = 'rules';
export const DEFAULT_VARIANT = 'default';

/** Everything beside the case on which a deliberation depends. */
export type MortalityPins = {
  readonly settings: MortalitySettings;
  readonly bundle: BundleSummary;
  /** See `variantOf`. */
  readonly variant: string;
  /** Absent where nothing is retrieved. */
  readonly corpus?: CorpusPin;
  /** Absent where no encoder could be had, or none is needed. */
  readonly reportEncoder?: EncoderPin;
  /** These two are absent for the rules panel. */
  readonly models?: ModelsPin;
  readonly prompts?: Readonly<Record<string, string>>;
  /** What every result under these pins must warn of. */
  readonly warnings: readonly string[];
};

/** A digest of the settings that shape what the panel writes once it sits. */
function shapeOf(settings: MortalitySettings): string {
  const { convene, clearlyLow, corpora, examples, ...shaping } = settings;
  return digestOf(shaping);
}

/** Names the way in which reports were written. A head is valid only for the variant that it was fitted on. */
export function variantOf(settings: MortalitySettings, prompts?: MortalityPins['prompts']): string {
  const shape = shapeOf(settings);
  if (!prompts && shape === shapeOf(settingsSchema.parse({}))) return DEFAULT_VARIANT;
  return digestOf({ shape, prompts }).slice(0, 12);
}

/** The report-aware head that was fitted on this panel, variant and encoder, if the bundle has one. */
export function headFor({
  bundle,
  models,
  variant,
  reportEncoder,
}: Omit<MortalityPins, 'warnings'>): HeadSummary | undefined {
  return reportEncoder && findHead(bundle, { panel: models?.panel ?? RULES_PANEL, variant, encoder: reportEncoder.id });
}
