import { ConsiliumError, Memo } from '#engine';
import type { EncoderPin } from '#knowledge/pure';
import type { DeliberatingHost, ListRow } from '#platform';
import { BASELINE, lessonOf, recalledIn, TITLES, TRAINING } from '../rules';
import type { BaselineState, Entry, RecallRequest, RecallResult, TrainingState } from '../rules';
import { cosine, embed } from './embedding';

const ENTRIES_IN_MEMORY = 5000;
const PAGE_SIZE = 500;

interface Stored extends Entry {
  readonly id: string;
  readonly vector?: Float32Array;
}

/** MDAgents' examples and MDTeamGPT's lessons. Each entry is a training deliberation, and goes when that is erased. */
export class Stores {
  private readonly entries = new Memo<Stored | undefined>(ENTRIES_IN_MEMORY);

  constructor(private readonly host: DeliberatingHost) {}

  async recall({ nearest, attachment: { entries: ids, encoder, except } }: RecallRequest): Promise<RecallResult> {
    // The log is asked each time, so that what this process remembers cannot outlive an erasure.
    const rows = new Map((await (await this.host.log()).directory.rows(ids)).map((row) => [row.deliberationId, row]));
    if (rows.size < new Set(ids).size)
      throw new ConsiliumError(
        'the store was trained on another log: use that data folder or database, or train again',
      );
    const isOwn = ({ caseId, patientId }: ListRow): boolean =>
      caseId === except.caseId || (patientId !== undefined && patientId === except.patientId);

    const others: Stored[] = [];
    let lost = 0;
    for (const id of ids) {
      const [row, key] = [rows.get(id)!, `${id} ${encoder?.id}`];
      const isLeft = row.workflow === TRAINING && row.status === 'completed';
      if (!isLeft) this.entries.forget(key);
      const entry = isLeft ? await this.entries.get(key, () => this.read(id, encoder)) : undefined;
      if (!entry) lost++;
      else if (!isOwn(row)) others.push(entry);
    }
    const chosen = nearest
      ? nearestOfEachStore(others, await embed(this.host, encoder!, nearest.cue), nearest)
      : others;
    return { recalled: chosen.map(({ id, text }) => ({ id, text })), lost };
  }

  private async read(id: string, encoder?: EncoderPin): Promise<Stored | undefined> {
    const stream = await this.host.deliberations.current<TrainingState>(id);
    const lesson = stream && lessonOf(stream.state);
    if (!lesson || !('store' in lesson)) return undefined;
    return { ...lesson, id, vector: encoder && (await embed(this.host, encoder, lesson.cue)) };
  }
}

function nearestOfEachStore(entries: readonly Stored[], cue: Float32Array, { count }: { count: number }): Stored[] {
  const ranked = entries.map((entry) => ({ ...entry, score: cosine(cue, entry.vector!) }));
  ranked.sort((a, b) => b.score - a.score);
  return ['correct', 'mistakes'].flatMap((name) => ranked.filter(({ store }) => store === name).slice(0, count));
}

/** Names the deliberations of other patients that were shown one of these entries. */
export async function copiesOf(
  { deliberations }: Pick<DeliberatingHost, 'deliberations'>,
  entries: readonly string[],
): Promise<string[]> {
  const quoting: string[] = [];
  const query = { workflow: BASELINE, includeEvaluations: true, includeForks: true, limit: PAGE_SIZE };
  let cursor: string | undefined;
  do {
    const page = await deliberations.list({ ...query, cursor });
    for (const { deliberationId, headline } of page.rows) {
      if (headline !== TITLES.mdagents && headline !== TITLES.mdteamgpt) continue;
      const stream = await deliberations.current<BaselineState>(deliberationId);
      if (stream && recalledIn(stream.state)?.recalled.some(({ id }) => entries.includes(id)))
        quoting.push(deliberationId);
    }
    cursor = page.nextCursor;
  } while (cursor);
  const where = quoting.length > 0 ? `deliberations ${quoting.join(', ')}, and in any` : 'any deliberation';
  return [
    `this patient's values and outcome, without ids, where a baseline recalled them for others: in ${where} that was archived`,
  ];
}
