import { observedNear } from '#experts/pure';
import { bandAt } from '../bands';
import { validationAt } from '../bedside/reliability';
import type { CardEntry, Outcome } from '../events';
import { rounded } from '../numbers';
import { isInsufficient, type Assessed } from '../state';
import { bandRange, percent, profileText } from '../wording';
import { unreadText } from './attention';

/** In log-odds. A smaller contribution changes a risk of 10% by under half a point. */
const LEAST_NAMED = 0.05;

/** Rounded down where rounding would carry it into the next band, as 29.6% into 30%. */
function riskText({ riskBands }: Pick<Assessed, 'riskBands'>, risk: number): string {
  const crosses = bandAt(riskBands, risk) !== bandAt(riskBands, Number.parseFloat(percent(risk)) / 100 || risk);
  return crosses ? `${Math.floor(risk * 1000) / 10}%` : percent(risk);
}

function windowText({ case: { observations, fromHour = 0 }, evidence }: Assessed): string {
  return `hours ${rounded(observations[0]?.hour ?? fromHour, 1)} to ${rounded(evidence.asOfHour, 1)} of the ICU stay`;
}

export function riskHeadline(state: Assessed, { risk }: Outcome): string {
  const unread = unreadText(state);
  const stated = isInsufficient(state)
    ? 'No risk is given: the data are insufficient'
    : `Risk of death in hospital: ${riskText(state, risk)} (${bandAt(state.riskBands, risk).name})`;
  return unread ? `${stated}, as of hour ${rounded(state.evidence.asOfHour, 1)}; ${unread}` : stated;
}

/** A bundle of format 1 knows the death rate only by band, which says little of a risk at a band's far end. */
function observedText({ pinned: { bundle } }: Assessed, risk: number): string | undefined {
  const near = observedNear(bundle, risk);
  if (near) {
    const range =
      near.from === 0
        ? `under ${percent(near.to)}`
        : near.to >= 1
          ? `of ${percent(near.from)} or more`
          : `of ${percent(near.from)} to ${percent(near.to)}`;
    return `Of ${near.stays} held-out patients who were given a risk ${range}, ${percent(near.mortality)} died.`;
  }
  const band = bandAt(bundle.bands, risk);
  if (band.observedMortality === null) return undefined;
  return `Over the whole ${band.name} band (${bandRange(bundle.bands, band)}), ${percent(band.observedMortality)} of held-out patients died; this bundle has no figure nearer to this risk.`;
}

function sourceText({ evidence, assignment, panel }: Assessed, { risk, riskSource }: Outcome): string {
  if (riskSource === 'panel') return `The number is ${panel}'s own estimate, and is not calibrated.`;
  if (riskSource === 'experts') {
    return `The number comes from the experts alone: the panel ${assignment?.seats.length ? 'did not influence it' : 'was not convened'}.`;
  }
  const points = rounded(Math.abs(risk - evidence.expertsRisk) * 100, 1);
  const from = percent(evidence.expertsRisk) === percent(risk) ? '' : `, from ${percent(evidence.expertsRisk)}`;
  const moved =
    points === 0
      ? 'moved it by less than 0.1 points'
      : `${risk > evidence.expertsRisk ? 'raised' : 'lowered'} it by ${points} points${from}`;
  return `The number comes from the experts. The panel's report ${moved}.`;
}

/** What stands under the headline. */
export function riskNotes(state: Assessed, outcome: Outcome): string[] {
  if (isInsufficient(state)) return [];
  const observed = outcome.riskSource === 'panel' ? undefined : observedText(state, outcome.risk);
  const { atHour = 0, fromHour } = state.case;
  // Beyond the last hour that was checked, this stands among the doubts instead.
  const isChecked = fromHour && !state.evidence.bedside.doubts.some(({ kind }) => kind === 'late');
  const validation = isChecked ? [validationAt(atHour, state.pinned.catalogue)] : [];
  return [
    ...validation,
    [`From ${windowText(state)}.`, observed].filter(Boolean).join(' '),
    sourceText(state, outcome),
  ];
}

export interface Driver {
  /** In log-odds. */
  readonly contribution: number;
  readonly text: string;
}

export function driversOf(state: Assessed): Driver[] {
  if (isInsufficient(state) || state.pinned.settings.method !== 'panel') return [];
  const [sex, age, unit] = profileText(state.case.profile).split(', ');
  const stated: Readonly<Record<string, string | undefined>> = { sex, age: age?.replace('aged ', ''), care_unit: unit };
  const textOf = ({ variable, label, counted = stated[variable] }: CardEntry): string =>
    counted ? `${label}: ${counted}` : label;
  return state.evidence.drivers
    .filter(({ contribution }) => Math.abs(contribution) >= LEAST_NAMED)
    .map((entry) => ({ contribution: entry.contribution, text: textOf(entry) }));
}
