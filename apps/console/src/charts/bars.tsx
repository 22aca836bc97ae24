import type { ComponentChildren, VNode } from 'preact';
import type { Tone } from '../ui/elements';

interface Bar {
  readonly label: ComponentChildren;
  readonly value: number;
  /** The value in words. It is what a screen reader hears. */
  readonly text: ComponentChildren;
  readonly tone?: Tone;
}

/** Horizontal bars on one scale. `signed` bars grow either way from the middle. */
export function Bars({ bars, max, signed }: { bars: readonly Bar[]; max?: number; signed?: boolean }): VNode {
  const longest = max ?? (Math.max(...bars.map(({ value }) => Math.abs(value))) || 1);
  return (
    <ul class="bars">
      {bars.map(({ label, value, text, tone = 'accent' }, index) => {
        const width = Math.min(1, Math.abs(value) / longest) * (signed ? 50 : 100);
        const left = signed ? 50 - (value < 0 ? width : 0) : 0;
        return (
          <li key={index}>
            <span>{label}</span>
            <span class={signed ? 'track signed' : 'track'}>
              <i class={tone} style={{ left: `${left}%`, width: `${width}%` }} />
            </span>
            <span class="number">{text}</span>
          </li>
        );
      })}
    </ul>
  );
}
