import type { ListenerOptions } from '#bus';
import { ConflictError, InputError, NotFoundError, UsageError } from '#engine';
import { isOutage } from '#event-log';

const hasOutageAtRoot = (error: unknown): boolean =>
  isOutage(error) || (error instanceof Error && error.cause !== undefined && hasOutageAtRoot(error.cause));

/** A faulty set-up counts as an outage: it is no fault of the message, and would turn every one into a dead letter. */
export const classify: ListenerOptions['classify'] = (error) => {
  if (error instanceof InputError || error instanceof ConflictError || error instanceof NotFoundError) return 'refused';
  return error instanceof UsageError || hasOutageAtRoot(error) ? 'outage' : 'unknown';
};
