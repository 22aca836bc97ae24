import { lessonOf, TRAINING, type Lesson, type TrainingInput, type TrainingState } from '#baselines/rules';
import { ConsiliumError, mapConcurrently } from '#engine';
import type { DeliberatingHost } from '#platform';
import { casesInFlight } from '../in-flight';

export interface Learnt {
  readonly id: string;
  readonly lesson: Lesson;
  readonly calls: number;
  readonly tokens: number;
}

export interface LessonOptions {
  /** Writes the access log, before anything is made of these deliberations. */
  logRead?(ids: readonly string[]): Promise<void>;
  readonly onProgress?: (done: number, total: number) => void;
}

/** Deliberates each training stay, or takes its recorded deliberation. Some process must be running the stages. */
export async function learnFrom(
  host: DeliberatingHost,
  inputs: readonly TrainingInput[],
  { logRead, onProgress }: LessonOptions = {},
): Promise<Learnt[]> {
  const failures: string[] = [];
  const learn = async (input: TrainingInput): Promise<Learnt | undefined> => {
    const { deliberationId, error } = await host.deliberations.deliberate(TRAINING, input, { purpose: 'evaluation' });
    const { id, state, usage } = await host.deliberations.view<TrainingState>(deliberationId!);
    const lesson = lessonOf(state);
    if (!lesson) failures.push(`case ${input.stay.caseId}: ${error}`);
    return lesson && { id, lesson, calls: usage.calls, tokens: usage.prompt + usage.completion };
  };
  const learnt: Learnt[] = [];
  for await (const one of mapConcurrently(inputs, casesInFlight(host), learn)) {
    if (one) learnt.push(one);
    onProgress?.(learnt.length + failures.length, inputs.length);
  }
  if (failures.length > 0) {
    throw new ConsiliumError(
      `${failures.length} of ${inputs.length} training stays failed, such as ${failures[0]}. ` +
        'Mend the cause and run the same command again: what is done is not paid for twice.',
    );
  }
  await logRead?.(learnt.map(({ id }) => id));
  return learnt;
}
