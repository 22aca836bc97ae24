import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { EffectRecord, RecordedEvent } from '#engine';
import type { Passage } from '#knowledge/pure';
import type { ChatRequest, ChatResult } from '#llm/pure';
import { formatCount, formatDuration, formatTime, sentenceCase } from '../format';
import { Badge, Facts, Notice } from '../ui/elements';
import { effectOf } from './effects';
import { describeEvent } from './replay-bar';

/** The events of any workflow, each of which opens to what was recorded. */
export function Timeline({ events }: { events: readonly RecordedEvent[] }): VNode {
  const openedAt = Date.parse(events[0]!.time);
  return (
    <ol class="card flush plain timeline" aria-label="Events">
      {events.map((event) => (
        <Entry key={event.sequence} event={event} elapsed={Date.parse(event.time) - openedAt} />
      ))}
    </ol>
  );
}

export function Verbatim({ label, value }: { label: string; value: unknown }): VNode {
  return (
    <div>
      <h3>{label}</h3>
      <pre tabIndex={0}>{typeof value === 'string' ? value : JSON.stringify(value, null, 2)}</pre>
    </div>
  );
}

function Entry({ event, elapsed }: { event: RecordedEvent; elapsed: number }): VNode {
  // Payloads are large, so each is drawn only once it is opened.
  const [open, setOpen] = useState(false);
  const effect = effectOf(event);
  const content = (): VNode => {
    if (effect) return <Effect effect={effect} />;
    return event.data === null || event.data === undefined ? (
      <p class="muted">The content was erased.</p>
    ) : (
      <Verbatim label="Data" value={event.data} />
    );
  };
  return (
    <li>
      <details onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
        <summary>
          <span class="muted">{event.sequence}</span>
          {effect ? describeEvent(event) : <strong>{event.type}</strong>}{' '}
          {effect?.rejected !== undefined && <Badge tone="warn">refused</Badge>}
          {effect?.error !== undefined && <Badge tone="danger">error</Badge>}
          {effect?.reused && <Badge>reused</Badge>}
          <time class="muted small" dateTime={event.time} title={formatTime(event.time)}>
            +{formatDuration(elapsed)}
          </time>
        </summary>
        {open && <div class="stack tight">{content()}</div>}
      </details>
    </li>
  );
}

function Effect({ effect: { request, result, error, rejected } }: { effect: EffectRecord }): VNode {
  const passages = (result as { passages?: readonly Passage[] } | null | undefined)?.passages;
  return (
    <>
      {error !== undefined && (
        <Notice tone="danger" title="Failed:">
          {error}
        </Notice>
      )}
      {rejected !== undefined && (
        <Notice tone="warn" title="The answer was refused:">
          {rejected}
        </Notice>
      )}
      {request.kind === 'chat' ? (
        <Chat request={request as unknown as ChatRequest} result={result as ChatResult | undefined} />
      ) : (
        <>
          <Verbatim label="Request" value={request} />
          {passages?.map(({ id, title, source, text }) => (
            <Verbatim key={id} label={`${title} (${source})`} value={text} />
          ))}
          {!passages?.length && result !== undefined && <Verbatim label="Result" value={result} />}
        </>
      )}
    </>
  );
}

function Chat({ request, result }: { request: ChatRequest; result: ChatResult | undefined }): VNode {
  return (
    <>
      <Facts
        across
        facts={{
          Model: result?.servedModel ?? request.model,
          Tokens: result && `${formatCount(result.usage.prompt)} + ${formatCount(result.usage.completion)}`,
          Latency: result?.latencyMs !== undefined && formatDuration(result.latencyMs),
          'Finish reason': result?.finishReason,
        }}
      />
      {request.messages.map(({ role, content }, index) => (
        <Verbatim key={index} label={`${sentenceCase(role)} message`} value={content} />
      ))}
      {result?.reasoning && <Verbatim label="Reasoning" value={result.reasoning} />}
      {result && <Verbatim label="Raw answer" value={result.content ?? '(none)'} />}
    </>
  );
}
