import { join } from 'node:path';
import { readCases } from '#ehr';
import type { ClinicalCase } from '#ehr/pure';
import { dataset, hasDatasets } from './datasets';
import { projectRoot } from './project-root';

async function firstCases(path: string, count: number): Promise<ClinicalCase[]> {
  const cases: ClinicalCase[] = [];
  for await (const outcome of readCases([path])) {
    if ('case' in outcome && cases.push(outcome.case) === count) break;
  }
  return cases;
}

let made = 0;

/** Synthetic cases, each with an id and a heart rate that no earlier one had, so that no two share their prompts. */
export async function syntheticCases(count: number): Promise<ClinicalCase[]> {
  const samples = await firstCases(join(projectRoot, 'assets/samples'), Infinity);
  return Array.from({ length: count }, () => {
    const sample = samples[made++ % samples.length]!;
    const pulse = { variable: 'heart_rate', hour: 48 - Math.floor(made / 100) / 100, value: 60 + (made % 100) };
    const profile = { ...sample.profile, age: 25 + (made % 65) };
    return { ...sample, caseId: `synthetic-${made}`, profile, observations: [...sample.observations, pulse] };
  });
}

/** PhysioNet 2012 stays where the data sets are at hand, and synthetic ones elsewhere. */
export async function stays(count: number): Promise<{ cases: ClinicalCase[]; source: string }> {
  if (!hasDatasets) return { cases: await syntheticCases(count), source: 'synthetic stays (no data sets found)' };
  return {
    cases: await firstCases(dataset('physionet-2012', 'set-b.tar.gz'), count),
    source: 'stays of PhysioNet 2012 set B',
  };
}

export const asLines = (cases: readonly object[]): string[] => cases.map((each) => JSON.stringify(each));
export const idsOf = (cases: readonly ClinicalCase[]): string[] => cases.map(({ caseId }) => caseId);
