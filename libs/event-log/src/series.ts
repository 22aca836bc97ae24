import type { DataSource } from 'typeorm';
import { sha256 } from '#engine';
import { Batcher } from './batcher';
import { caseDigest, keyOf, mayBeOnePatient, type Identifier, type StoredNames } from './identifiers';

/** An input that may become its case's current result. */
export interface Candidate {
  readonly workflow: string;
  readonly caseId: string;
  readonly names: StoredNames;
  readonly source?: string;
}

export interface Placement {
  readonly series: string;
  /** The series is new, so a rival may be starting one too, or the case has another that may be this patient's. */
  readonly mayHaveTwin: boolean;
}

/** Deliberations of a case id that agree in all of these. */
export interface Sibling {
  readonly workflow: string;
  readonly series: string;
  readonly identifiers: readonly Identifier[];
  readonly source: string | null;
}

const SIBLINGS = `
  SELECT wanted.place::integer, workflow, series, identifiers, source_id AS source
  FROM unnest($1::text[]) WITH ORDINALITY AS wanted(digest, place)
  CROSS JOIN LATERAL (SELECT * FROM subjects WHERE case_digest = wanted.digest OFFSET 0) subject
  CROSS JOIN LATERAL (SELECT * FROM streams WHERE id = subject.stream_id OFFSET 0) stream
  WHERE series IS NOT NULL GROUP BY 1, 2, 3, 4, 5 ORDER BY max(precedence) DESC`;

/** Finds the series that an input belongs to. Two patients who share a case id have one each. */
export class SeriesFinder {
  private readonly siblings = new Batcher<string, Sibling[]>({ run: (digests) => this.readSiblings(digests) });

  constructor(private readonly dataSource: DataSource) {}

  async place(candidate: Candidate): Promise<Placement> {
    return placeAmong(await this.siblings.add(caseDigest(candidate.caseId)), candidate);
  }

  /** The series of an input that has been stored, if there are several. */
  async twinsOf(candidate: Candidate): Promise<string[] | undefined> {
    const twins = twinsAmong(await this.siblings.add(caseDigest(candidate.caseId)), candidate);
    return twins.length > 1 ? twins : undefined;
  }

  private async readSiblings(digests: readonly string[]): Promise<Sibling[][]> {
    const found = digests.map((): Sibling[] => []);
    const rows = await this.dataSource.query<(Sibling & { place: number })[]>(SIBLINGS, [digests]);
    for (const row of rows) found[row.place - 1]?.push(row);
    return found;
  }
}

/** `ofCase` has the latest input first. */
function placeAmong(ofCase: readonly Sibling[], candidate: Candidate): Placement {
  const { workflow, caseId, names, source } = candidate;
  const siblings = ofCase.filter((sibling) => sibling.workflow === workflow);
  const namedSeries = new Set(siblings.filter(({ identifiers }) => identifiers.length > 0).map(({ series }) => series));
  const kin =
    siblings.find((sibling) => sibling.source === source) ??
    siblings.find(({ identifiers }) => mayBeOnePatient(identifiers, names.identifiers)) ??
    siblings.find(({ series }) => names.identifiers.length === 0 || !namedSeries.has(series));
  const series = kin?.series ?? newSeries(workflow, caseId, names);
  return { series, mayHaveTwin: !kin || twinsAmong(ofCase, candidate).length > 1 };
}

/**
 * The series that are all this input's: those with one of its identifiers, which a merge may have brought together, and
 * one that names nobody, which only a race leaves beside another.
 */
function twinsAmong(ofCase: readonly Sibling[], { workflow, names }: Candidate): string[] {
  const siblings = ofCase.filter((sibling) => sibling.workflow === workflow);
  const named = siblings.filter(({ identifiers }) => identifiers.length > 0);
  const own = new Set(names.identifiers.map(keyOf));
  const fitting =
    own.size === 0 ? named.slice(0, 1) : named.filter((it) => it.identifiers.some((id) => own.has(keyOf(id))));
  const nameless = siblings.filter(({ series }) => !named.some((it) => it.series === series));
  return [...new Set([...fitting, ...nameless].map(({ series }) => series))];
}

/** Replicas that take a case's first two versions at the same moment must arrive at the same name. */
function newSeries(workflow: string, caseId: string, { patientId, identifiers }: StoredNames): string {
  const leading = identifiers.findLast(({ value }) => value === patientId) ?? identifiers[0];
  const parts = ['consilium-series/1', workflow, caseDigest(caseId), leading?.value, leading?.authority];
  return sha256(parts.filter(Boolean).join(' '));
}
