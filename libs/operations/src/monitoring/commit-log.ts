import type { Logger } from '#telemetry';
import type { Committed } from '../signals';
import { completes, failureIn, opens } from './commits';

/** A failure's cause may quote a case or a model, so the line points to the record, which can be erased. */
export function logCommit(logger: Logger, commit: Committed): void {
  const about = { deliberationId: commit.id, workflow: commit.workflow };
  if (opens(commit)) logger.info(about, 'Deliberation opened');
  logger.debug({ ...about, events: commit.events.map(({ type }) => type) }, 'Events committed');
  const failure = failureIn(commit);
  if (failure) {
    const { stage, step } = failure;
    logger.warn({ ...about, stage, step }, 'Deliberation failed; `consilium show` gives the cause');
  }
  if (completes(commit)) logger.info({ ...about, durationMs: Date.now() - commit.openedAt }, 'Deliberation completed');
}
