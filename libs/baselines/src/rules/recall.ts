import { withoutUndefined } from '#engine';
import { entriesOf } from './pins';
import type { RecallRequest, RecallResult } from './requests';
import { effect, one, type Script } from './script';
import { answerTo, type BaselineState } from './state';

const RECALL = 'recall';

/** The texts of the store's entries. There are none where no store was fitted. */
export function* recall(state: BaselineState, nearest?: RecallRequest['nearest']): Script<string[]> {
  const entries = entriesOf(state.pinned);
  if (entries.length === 0) return [];
  const { caseId, patientId } = state.case;
  const request: RecallRequest = withoutUndefined({
    kind: 'baseline.recall',
    nearest,
    attachment: { entries, encoder: state.pinned.encoder, except: { caseId, patientId } },
  });
  const { recalled } = yield* one(state, effect<RecallResult>(RECALL, 'Store', request));
  return recalled.map(({ text }) => text);
}

export const recalledIn = (state: BaselineState): RecallResult | undefined => answerTo(state, RECALL);
