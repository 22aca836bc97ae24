import type { Catalogue } from '#ehr/pure';
import type { Breach } from './bedside/critical';
import type { Reading } from './bedside/readings';
import { SOFA_PARTS, type Sofa } from './bedside/sofa';
import type { Support } from './bedside/support';
import type { Course, Finding } from './events';
import { findMeasure, labelOf } from './evidence/measures';
import { rounded } from './numbers';
import { measuredText, quantityText } from './wording';

const ORGANS: Readonly<Record<(typeof SOFA_PARTS)[number], string>> = {
  respiration: 'lungs',
  coagulation: 'platelets',
  liver: 'liver',
  cardiovascular: 'circulation',
  cns: 'brain',
  renal: 'kidneys',
};

export const hourText = (hour: number): string => `hour ${rounded(hour, 1)}`;

/** `Heart rate` within a sentence, but `PaO2` and `Glasgow Coma Scale` as they are. */
export function inSentence(label: string): string {
  return /^(Glasgow|[A-Z][a-z]*[A-Z])/.test(label) ? label : label.charAt(0).toLowerCase() + label.slice(1);
}

function sourceText({ source, cuff }: Reading): string {
  return `${source ? ` by ${source}` : ''}${cuff === undefined ? '' : ` (cuff ${rounded(cuff, 0)})`}`;
}

/** Such as `72 mmHg by line (cuff 55) at hour 47`. */
export function readingText(reading: Reading, unit = ''): string {
  return `${quantityText(reading.value, unit)}${sourceText(reading)} at ${hourText(reading.hour)}`;
}

/** Such as `Lactate 5.1 mmol/L at hour 40, rising`. */
export function statedText(finding: Finding, catalogue: Catalogue): string {
  const { trend, note, hour } = finding;
  const stated = `${measuredText(finding, catalogue)}${sourceText(finding)} at ${hourText(hour)}`;
  return [stated, (trend === 'rising' || trend === 'falling') && trend, note].filter(Boolean).join(', ');
}

/** The first, the worst and the last value in time order, such as `14 mmol/L at hour 8, 2.4 at hour 48, falling`. */
export function courseText({ unit, first, worst, last, trend }: Course): string {
  const turn = worst && (worst.value - first.value) * (worst.value - last.value) > 0 ? [worst] : [];
  const points = first.hour === last.hour && turn.length === 0 ? [last] : [first, ...turn, last];
  const isAllCuff = points.every(({ source }) => source === 'cuff');
  const texts = points.map((point, index) =>
    readingText(isAllCuff ? { ...point, source: undefined } : point, index === 0 ? unit : ''),
  );
  // A late turn that these few numbers do not show would read as a contradiction.
  const move = last.value - (points.at(-2) ?? last).value;
  const shown = (trend === 'rising' && move > 0) || (trend === 'falling' && move < 0);
  return [...texts, isAllCuff && 'by cuff', shown && trend].filter(Boolean).join(', ');
}

/** Such as `Potassium 9 mmol/L at hour 47, above 6.2 since hour 36`. */
export function breachText(breach: Breach, catalogue: Catalogue): string {
  const { variable, side, limit, since, hour, latest } = breach;
  const { label, displayUnit } = findMeasure(catalogue, variable)!;
  const beyond = `${side === 'low' ? 'below' : 'above'} ${limit}${since < hour ? ` since ${hourText(since)}` : ''}`;
  return `${label} ${readingText(breach, displayUnit)}, ${beyond}${latest ? `; then one reading of ${readingText(latest)}` : ''}`;
}

/** Such as `norepinephrine 0.3 µg/kg/min (since hour 5)`. */
export function supportText({ variable, rate, since }: Support, catalogue: Catalogue): string {
  const { kind, displayUnit } = findMeasure(catalogue, variable)!;
  const dose =
    kind !== 'infusion' ? '' : rate === undefined ? ' at an unknown rate' : ` ${quantityText(rate, displayUnit)}`;
  return `${inSentence(labelOf(catalogue, variable))}${dose} (since ${hourText(since)})`;
}

/** Such as `SOFA 5 (lungs 3, kidneys 2, brain 0; not measured: liver), by the worst of the last 24 hours`. */
export function sofaText({ total, parts, missing }: Sofa): string {
  if (missing.length === SOFA_PARTS.length)
    return 'SOFA cannot be scored: none of its parts was measured in the last 24 hours';
  const scored = SOFA_PARTS.flatMap((part) => (parts[part] === undefined ? [] : `${ORGANS[part]} ${parts[part]}`));
  const lacking = missing.length > 0 ? `; not measured: ${missing.map((part) => ORGANS[part]).join(', ')}` : '';
  return `SOFA ${total} (${scored.join(', ')}${lacking}), by the worst of the last 24 hours`;
}
