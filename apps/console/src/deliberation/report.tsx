import type { VNode } from 'preact';
import type { Report, Section, TextBlock } from '#platform';
import { useGet, type Loaded } from '../api/hooks';
import type { Snapshot } from '../api/types';
import { Bars } from '../charts/bars';
import { Series } from '../charts/series';
import { Card, Notice } from '../ui/elements';
import { Await } from '../ui/states';
import { withoutCommands } from '../without-commands';

/** Any workflow's report, as it stood at the slider's position. */
export function useReport({ id, sequence }: Snapshot): Loaded<Report> {
  return useGet<Report>(`deliberations/${id}/report?until=${sequence}`);
}

export function ReportCard({ snapshot }: { snapshot: Snapshot }): VNode {
  return (
    <Await loaded={useReport(snapshot)}>
      {({ title, sections, footnotes }) => (
        <Card title={title}>
          {sections.map((section, index) => (
            <ReportSection key={index} {...section} />
          ))}
          <p class="muted small">{footnotes.join(' ')}</p>
        </Card>
      )}
    </Await>
  );
}

export function ReportSection({ heading, blocks }: Section): VNode {
  const bars = blocks.filter((block) => block.kind === 'bar');
  const charts = blocks.filter((block) => block.kind === 'chart');
  return (
    <div class="report-section">
      {heading && <h3>{heading}</h3>}
      {blocks.map((block, index) => {
        // The page's heading has this notice already, with its link.
        if (block.kind === 'text' && block.deliberationId) return undefined;
        if (block.kind === 'text') return <Line key={index} {...block} />;
        return (
          block.kind === 'warning' && (
            <Notice key={index} tone="warn">
              {withoutCommands(block.text)}
            </Notice>
          )
        );
      })}
      {bars.length > 0 && (
        <Bars signed bars={bars.map(({ value, label, text }) => ({ value, label: text, text: label }))} />
      )}
      {charts.length > 0 && (
        <div class="multiples">
          {charts.map(({ kind, ...series }) => (
            <Series key={series.label} {...series} />
          ))}
        </div>
      )}
    </div>
  );
}

function Line({ text, label, level, tone }: TextBlock): VNode {
  return (
    <p class={`report-line ${level ?? ''} tone-${tone ?? 'plain'}`}>
      {label !== undefined && <strong>{label}</strong>}
      <span>{withoutCommands(text)}</span>
    </p>
  );
}
