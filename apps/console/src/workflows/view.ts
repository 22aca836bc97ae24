import type { RecordedEvent } from '#engine';
import type { Snapshot } from '../api/types';

export interface WorkflowViewProps {
  /** The deliberation at the slider's position. */
  readonly snapshot: Snapshot;
  /** Its events up to there. */
  readonly events: readonly RecordedEvent[];
  /** Whether the slider is at the newest event, where a person may act. */
  readonly current: boolean;
}
