import type { VNode } from 'preact';
import { Dialog } from '../ui/elements';

export interface ShownPassage {
  readonly title: string;
  readonly text: string;
  readonly source: string;
}

/** A source is shown as text and never linked, since it comes from a document. */
export function PassageDialog({
  passage,
  quotation,
  onClose,
}: {
  passage: ShownPassage;
  quotation?: string;
  onClose(): void;
}): VNode {
  const { title, text, source } = passage;
  const start = quotation ? text.indexOf(quotation) : -1;
  const end = start + (quotation?.length ?? 0);
  return (
    <Dialog title={title} onClose={onClose}>
      <p class="prose">
        {start < 0 ? (
          text
        ) : (
          <>
            {text.slice(0, start)}
            <mark>{quotation}</mark>
            {text.slice(end)}
          </>
        )}
      </p>
      <p class="muted small">Source: {source}. This is the text as it was recorded then.</p>
    </Dialog>
  );
}
