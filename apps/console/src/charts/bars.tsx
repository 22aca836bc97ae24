import type { ComponentChildren, VNode } from 'preact';
import type { Tone } from '../ui/elements';

interface Bar {
  readonly label: ComponentChildren;
  readonly value: number;
  /** The value in words. It is what a screen reader hears. */
  readonly text: ComponentChildren;
  readonly tone?: Tone;
}

/** Horizontal bars on one scale. Negative values grow to the left of zero, which `signed` draws as a line. */
export function Bars({ bars, max, signed }: { bars: readonly Bar[]; max?: number; signed?: boolean }): VNode {
  const values = bars.map(({ value }) => value);
  const lowest = Math.min(0, ...values);
  const span = (max ?? Math.max(0, ...values)) - lowest || 1;
  const share = (length: number): string => `${(length / span) * 100}%`;
  return (
    <ul class="bars" style={{ '--zero': share(-lowest) }}>
      {bars.map(({ label, value, text, tone = 'accent' }, index) => (
        <li key={index}>
          <span>{label}</span>
          <span class={signed ? 'track signed' : 'track'}>
            <i class={tone} style={{ left: share(Math.min(0, value) - lowest), width: share(Math.abs(value)) }} />
          </span>
          <span class="number">{text}</span>
        </li>
      ))}
    </ul>
  );
}
