import { ConsiliumError, purposeOf } from '#engine';
import type { Host } from '../host';
import { projectionOf, type HasStreams } from '../runtime/streams';

const PAGE_SIZE = 32;

/** Derives each stream's purpose, patient, status, summary and token totals from its events again. Returns how many it did. */
export async function rebuildProjections(
  host: HasStreams & Pick<Host, 'log' | 'signals' | 'workflows'>,
): Promise<number> {
  const [log, streams] = [await host.log(), await host.streams()];
  let rebuilt = 0;
  for await (const ids of log.reader.ids(PAGE_SIZE)) {
    const skip = (id: string, error: unknown): undefined => {
      if (error instanceof SyntaxError)
        host.signals.emit('warning', `deliberation ${id} is damaged: verify says where`);
      else if (error instanceof ConsiliumError) host.signals.emit('warning', error.message);
      else throw error;
    };
    for (const after of await Promise.all(
      ids.map((id) => streams.current(id).catch((error: unknown) => skip(id, error))),
    )) {
      if (!after) continue;
      const projection = projectionOf({ after });
      await log.directory.project(
        after.id,
        after.sequence,
        projection,
        purposeOf(after.opening),
        host.workflows.namesOf(after),
      );
      rebuilt++;
    }
  }
  return rebuilt;
}
