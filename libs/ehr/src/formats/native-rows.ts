import { Grouper } from '../io/grouper';
import { type Draft, mergeDrafts } from '../pure/draft';
import { attempt, type Collector, type Drafted, refuseOverflow } from './reader';

/** Joins JSON objects of one observation each into cases. */
export class NativeRows implements Collector {
  private readonly pieces = new Grouper<{ draft: Draft; place?: string }>();

  add(draft: Draft, place: string): void {
    this.pieces.add(draft.caseId, this.pieces.has(draft.caseId) ? { draft } : { draft, place }, 300);
  }

  *drain(): Generator<Drafted> {
    for (const { key, items, overflowed } of this.pieces.drain()) {
      yield attempt('native', items[0]?.place ?? '', key, () => {
        refuseOverflow(overflowed);
        return mergeDrafts(
          key,
          items.map(({ draft }) => draft),
        );
      });
    }
  }

  close(): void {
    this.pieces.close();
  }
}
