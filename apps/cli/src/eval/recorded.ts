import { join } from 'node:path';
import { digestOf } from '#engine';
import { methodNote } from '#evaluation/pure';
import { evaluateRecorded, headlineRows } from '#outcome/host/evaluation';
import { recordedSections } from '#outcome/host/evaluation-tables';
import { readRecorded } from '#outcome/host/recorded';
import {
  prepareDestination,
  prepareFolder,
  sectionsPage,
  writeSeismometer,
  writeReport,
} from '#research/evaluation/index';
import { actor, print, printJson, warn, withPlatform } from '../common';
import { selectionOf } from '../recorded-options';
import { printSections } from '../section-printer';
import type { EvalFlags } from './flags';

/** Those of every bundle that `train` makes. */
const BAND_EDGES = [0.1, 0.3];

/** `eval --recorded`. */
export async function evaluateServed(flags: EvalFlags): Promise<void> {
  const { byHour: hours, thresholds, resamples, seed } = flags;
  const selection = selectionOf(flags);
  if (flags.seismometer) await prepareFolder(flags.seismometer);
  const { recorded, destination } = await withPlatform(flags, { workflow: 'mortality' }, async (platform) => {
    const folder = `recorded-${digestOf(JSON.stringify(selection)).slice(0, 12)}`;
    const destination = await prepareDestination(flags.out ?? join(platform.settings.dataDir, 'evaluations', folder));
    const recorded = await readRecorded(platform, selection);
    const ids = recorded.stays.flatMap(({ results }) => results.map(({ deliberationId }) => deliberationId));
    await platform.audit.logAccess(actor(), 'evaluate', ids);
    return { recorded, destination };
  });

  const evaluation = evaluateRecorded(recorded, { bootstrap: { resamples, seed }, thresholds, hours });
  const [sections, method] = [recordedSections(evaluation), methodNote(evaluation)];
  if (flags.format === 'jsonl') printJson(evaluation);
  else {
    printSections(sections);
    if (evaluation.cases > 0) print(method);
  }
  evaluation.warnings.forEach((warning) => warn(`warning: ${warning}`));
  const page = sectionsPage(
    'In-hospital mortality: the results that were served',
    method,
    sections,
    evaluation.warnings,
  );
  await writeReport(evaluation, page, destination);
  warn(`Wrote ${destination.json} and ${destination.html}`);
  if (!flags.seismometer) return;
  const model = { name: 'Consilium, as served', thresholds: thresholds ?? BAND_EDGES };
  await writeSeismometer(flags.seismometer, headlineRows(recorded), model);
  warn(`Wrote seismometer's files to ${flags.seismometer}`);
}
