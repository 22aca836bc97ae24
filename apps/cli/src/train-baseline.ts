import { UsageError } from '#engine';
import type { TrainedBaseline } from '#research/baselines/train-baseline';
import { counted, oneLine, print, printJson, table, type Format } from './common';

const FOR_BUNDLES = {
  panelOnly: '--panel-only',
  recipe: '--recipe',
  fusionShare: '--fusion-share',
  name: '--name',
  notes: '--notes',
};

export function refuseBundleFlags(flags: Partial<Record<keyof typeof FOR_BUNDLES, unknown>>): void {
  for (const [key, flag] of Object.entries(FOR_BUNDLES)) {
    if (flags[key as keyof typeof FOR_BUNDLES] !== undefined)
      throw new UsageError(`${flag} is for bundles, and a baseline has no use for it.`);
  }
}

export function showBaseline(trained: TrainedBaseline, { out, format }: { out: string; format: Format }): void {
  if (format === 'jsonl') return printJson({ ...trained, out });
  const { baseline, folder, stays, calls, tokens, epoch, scores } = trained;
  const rows = scores.map(({ part, stays, deaths, metrics: { auroc, auprc, minPrecisionRecall } }) => [
    part,
    stays,
    deaths,
    ...[auroc, auprc, minPrecisionRecall].map(({ value }) => (Number.isNaN(value) ? 'n/a' : value.toFixed(4))),
  ]);
  if (epoch) print(`${table([[`epoch ${epoch}`, 'stays', 'deaths', 'AUROC', 'AUPRC', 'min(+P,Se)'], ...rows])}\n`);
  const cost = `${counted(calls, 'model call')} and ${counted(tokens, 'token')}`;
  print(oneLine(`Wrote ${folder}, from ${counted(stays, 'stay')}, with ${cost}.`));
  print(oneLine(`Use it with --preset ${baseline} --bundle ${out}`));
}
