import type { VNode } from 'preact';
import type { RecordedEvent } from '#engine';
import { Bars } from '../charts/bars';
import { formatCount, plural } from '../format';
import { Card } from '../ui/elements';
import { NotYet } from '../ui/states';
import { effectOf, usageOf } from './effects';

const MOST_UNFOLDED = 14;

export function TokensCard({ events }: { events: readonly RecordedEvent[] }): VNode {
  const calls = events.flatMap((event) => {
    const effect = effectOf(event);
    const usage = effect && usageOf(effect);
    return usage ? [{ ...effect, ...usage }] : [];
  });
  if (calls.length === 0)
    return (
      <Card title="Tokens per step">
        <NotYet>No language model has been called.</NotYet>
      </Card>
    );
  const total = (part: 'prompt' | 'completion'): string =>
    formatCount(calls.reduce((sum, call) => sum + (call.reused ? 0 : call[part]), 0));
  const bars = (
    <Bars
      bars={calls.map(({ step, attempt, rejected, reused, prompt, completion }) => ({
        label: (
          <span class="small">
            {step}{' '}
            <span class="muted">
              {[attempt > 1 && `try ${attempt}`, rejected && 'refused', reused && 'reused'].filter(Boolean).join(', ')}
            </span>
          </span>
        ),
        value: prompt + completion,
        text: (
          <span class="small">
            {formatCount(prompt)} + {formatCount(completion)}
          </span>
        ),
        tone: rejected ? 'danger' : reused ? 'neutral' : 'accent',
      }))}
    />
  );
  return (
    <Card title="Tokens per step" aside={`${total('prompt')} prompt + ${total('completion')} completion`}>
      {calls.length > MOST_UNFOLDED ? (
        <details>
          <summary>{plural(calls.length, 'model call')}</summary>
          {bars}
        </details>
      ) : (
        bars
      )}
    </Card>
  );
}
