import { purposeOf, type Deliberation } from '#engine';
import { storable, storedNames, tokenOf, type Link, type ListRow, type StoredNames } from '#event-log';
import { projectionOf } from '../runtime/streams';
import type { StreamVerdict } from './verdict';
import { verifyStream, type StreamCheck } from './verify-stream';

/** What the log holds under one id. Either part may have been removed. */
export interface StoredStream {
  readonly id: string;
  readonly links: readonly Link[];
  readonly row?: ListRow;
}

/** Checks a stream's events, and its row in the list against them. */
export function verifyStored({ id, links, row }: StoredStream, check: StreamCheck): Promise<StreamVerdict> {
  return verifyStream(id, links, { ...check, finalCheck: (after) => row && compareRow(row, after, check) });
}

/** Lists are read from the projection, so an altered row would mislead as much as an altered event. */
function compareRow(row: ListRow, after: Deliberation, { workflows }: StreamCheck): string | undefined {
  if (row.events !== after.sequence) return undefined;
  const { workflow, forkOf, subject } = after.opening;
  const { status, review, summary } = projectionOf({ after });
  const names = workflows.namesOf(after);
  const identity = {
    workflow,
    forkOf,
    purpose: purposeOf(after.opening),
    caseId: subject.caseId,
    patientId: names.patientId,
  };
  const derived = {
    ...identity,
    identifiers: listed(names),
    status,
    review,
    risk: summary.risk,
    dissent: summary.dissent,
    ward: summary.ward && storable(summary.ward),
  };
  const shown = { ...row, identifiers: listed(storedNames(row)) };
  const field = (Object.keys(derived) as (keyof typeof derived)[]).find((name) => shown[name] !== derived[name]);
  return field && `the list shows ${field} ${shown[field]}, but the events give ${derived[field]}`;
}

function listed({ identifiers }: StoredNames): string {
  return identifiers.map(tokenOf).join(', ') || 'none';
}
