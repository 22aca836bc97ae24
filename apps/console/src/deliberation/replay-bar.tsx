import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { RecordedEvent } from '#engine';
import { formatTime } from '../format';
import { effectOf } from './effects';

const PLAY_MILLISECONDS = 700;

const ICONS = {
  previous: 'M2 1h2v12H2zM13 1v12L4.5 7z',
  next: 'M10 1h2v12h-2zM1 1v12l8.5-6z',
  play: 'M3 1v12l10-6z',
  pause: 'M2.5 1h3v12h-3zM8.5 1h3v12h-3z',
};

interface ReplayBarProps {
  readonly events: readonly RecordedEvent[];
  readonly position: number;
  onMove(position: number): void;
}

export function describeEvent(event: RecordedEvent): string {
  const effect = effectOf(event);
  return effect ? `${effect.request.kind} · ${effect.step}` : event.type;
}

export function ReplayBar({ events, position, onMove }: ReplayBarProps): VNode {
  const [playing, setPlaying] = useState(false);
  const last = events.length;
  const event = events[position - 1]!;
  useEffect(() => {
    if (!playing) return undefined;
    if (position >= last) return setPlaying(false);
    const timer = setTimeout(() => onMove(position + 1), PLAY_MILLISECONDS);
    return () => clearTimeout(timer);
  }, [playing, position, last]);

  const move = (to: number): void => {
    setPlaying(false);
    onMove(Math.max(1, Math.min(last, to)));
  };
  const togglePlay = (): void => {
    if (!playing && position >= last) onMove(1);
    setPlaying(!playing);
  };
  const button = (label: string, icon: keyof typeof ICONS, onClick: () => void): VNode => (
    <button type="button" class="icon" aria-label={label} title={label} onClick={onClick}>
      <svg viewBox="0 0 14 14" aria-hidden="true">
        <path d={ICONS[icon]} />
      </svg>
    </button>
  );
  return (
    <div class={position < last ? 'replay past' : 'replay'} role="group" aria-label="Replay">
      {button('Previous event', 'previous', () => move(position - 1))}
      {button(playing ? 'Pause' : 'Play', playing ? 'pause' : 'play', togglePlay)}
      {button('Next event', 'next', () => move(position + 1))}
      <input
        type="range"
        min={1}
        max={last}
        value={position}
        aria-label="Event"
        aria-valuetext={`Event ${position} of ${last}: ${describeEvent(event)}`}
        onInput={({ currentTarget }) => move(currentTarget.valueAsNumber)}
      />
      <div class="small">
        <strong>
          {position < last ? 'Replaying event' : 'Event'} {position} of {last}
        </strong>{' '}
        <span class="muted">{formatTime(event.time)}</span>
        <br />
        {describeEvent(event)}
      </div>
    </div>
  );
}
