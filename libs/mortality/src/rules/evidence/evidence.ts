import { rebased, type Catalogue, type ClinicalCase } from '#ehr/pure';
import { compareText, withoutUndefined } from '#engine';
import type { ExpertsRequest, ExpertsResult } from '#experts/pure';
import { readBedside } from '../bedside/bedside';
import { readingsOf, type WindowedCase } from '../bedside/readings';
import type { CardEntry, Evidence, Finding } from '../events';
import { rounded } from '../numbers';
import type { MortalityPins } from '../pins';
import { panelVersionOf, type Version } from '../version';
import { chartOf, isVerbalUntestable, VERBAL_VARIABLES, type Chart } from './chart';
import { countedTexts } from './counted';
import { coursesOf, windowOf } from './course';
import { findingsIn } from './findings';
import { isContinuous, labelOf } from './measures';
import { withDerivedMeasures } from './version-1/derived';
import { latestFindings } from './version-1/findings';

type Pins = Pick<MortalityPins, 'settings' | 'bundle' | 'catalogue'>;
type Contribution = readonly [variable: string, contribution: number];

const DRIVERS = 6;

/** The experts learnt on windows that begin at hour 0, so a later one is shifted there. */
export function expertsRequest(
  stay: ClinicalCase,
  { settings, bundle }: Pick<Pins, 'bundle'> & { settings: Pick<Pins['settings'], 'experts' | 'variables'> },
): ExpertsRequest {
  const { profile, observations } = rebased(stay);
  return {
    kind: 'experts',
    models: bundle.expertsId,
    ...(settings.experts.length > 0 && { experts: settings.experts }),
    ...(settings.variables.length > 0 && { variables: settings.variables }),
    attachment: { profile, observations },
  };
}

function largest(
  attributions: ExpertsResult['attributions'],
  count: number,
  wanted: (variable: string) => boolean = () => true,
): Contribution[] {
  return Object.entries(attributions)
    .filter(([variable]) => wanted(variable))
    .sort(([a, first], [b, second]) => Math.abs(second) - Math.abs(first) || compareText(a, b))
    .slice(0, count);
}

function entryOf(
  [variable, contribution]: Contribution,
  findings: readonly Finding[],
  stay: WindowedCase,
  catalogue: Catalogue,
): CardEntry {
  const entry = { variable, label: labelOf(catalogue, variable), contribution: rounded(contribution, 3) };
  const { age } = stay.profile;
  if (variable === 'age' && age !== undefined) return { ...entry, value: Math.floor(age), unit: 'years' };
  const finding = findings.find((candidate) => candidate.variable === variable);
  return finding
    ? { ...entry, value: finding.value, unit: finding.unit, trend: finding.trend, finding: finding.id }
    : entry;
}

/** Joins what the experts said with what the chart shows. */
export function buildEvidence(stay: WindowedCase, result: ExpertsResult, pins: Pins, version: Version): Evidence {
  const { settings, bundle, catalogue } = pins;
  const asOfHour = stay.observations.reduce((latest, { hour }) => Math.max(latest, hour), stay.fromHour ?? 0);
  const wanted = (variable: string): boolean =>
    settings.variables.length === 0 || settings.variables.includes(variable);
  const charted = new Set(stay.observations.map(({ variable }) => variable));
  const chart = (only: readonly string[]): Chart => chartOf(stay.observations, only);
  const names = settings.experts.length > 0 ? settings.experts : bundle.experts.map(({ name }) => name);
  const fitsCard = (variable: string): boolean => settings.promptStyle !== 'paper' || isContinuous(catalogue, variable);
  const experts = names.flatMap((name) => {
    const output = result.experts[name];
    if (!output) return [];
    return [{ name, output, top: largest(output.attributions, settings.cardSize, fitsCard) }];
  });
  const drivers = largest(result.attributions, DRIVERS);

  const onCards = new Set([...experts.flatMap(({ top }) => top), ...drivers].map(([variable]) => variable));
  const readings = version > 1 ? readingsOf(stay.observations, catalogue) : undefined;
  const window = readings && windowOf(stay, readings, pins);
  const all =
    window && panelVersionOf(version, settings) > 1
      ? findingsIn(window)
      : latestFindings({
          catalogue,
          chart: withDerivedMeasures(chart(settings.variables)),
          profile: stay.profile,
          asOfHour,
          settings,
        });
  const findings = all
    .filter(({ variable, severity, deviates }) => severity > 0 || deviates || onCards.has(variable))
    .map((reading, index) => ({ id: `F${index + 1}`, ...reading }));

  const excluded = [...charted].filter((variable) => !wanted(variable));
  const verbal = VERBAL_VARIABLES.filter((variable) => charted.has(variable) && wanted(variable));
  const evidence = {
    asOfHour,
    expertsRisk: result.risk,
    experts: experts.map(({ name, output, top }) => ({
      name,
      risk: output.risk,
      embedding: output.embedding,
      card: top.map((contribution) => entryOf(contribution, findings, stay, catalogue)),
    })),
    drivers: drivers.map((contribution) => entryOf(contribution, findings, stay, catalogue)),
    findings,
    verbalUntestable: verbal.length > 0 && isVerbalUntestable(chart(verbal)),
    ignored: [...new Set([...result.unread, ...excluded])].sort(compareText),
    missing: bundle.variables.filter((variable) => wanted(variable) && !charted.has(variable)).sort(compareText),
  };
  if (!window) return evidence;

  const courses = coursesOf(window);
  const countedText = countedTexts(window, courses, result);
  return {
    ...evidence,
    drivers: evidence.drivers.map((entry) =>
      withoutUndefined({ ...entry, counted: countedText(entry.variable, entry.contribution) }),
    ),
    bedside: readBedside(stay, pins, readings),
    courses,
    ...(result.readAs && { readAs: result.readAs }),
  };
}
