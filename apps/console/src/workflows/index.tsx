import type { FunctionComponent, VNode } from 'preact';
import { useErrorBoundary } from 'preact/hooks';
import { ReportCard } from '../deliberation/report';
import { Timeline, Verbatim } from '../deliberation/timeline';
import { TokensCard } from '../deliberation/tokens';
import { Card, Notice } from '../ui/elements';
import { withoutCommands } from '../without-commands';
import { BoardView } from './board';
import { DiagnosisView } from './diagnosis';
import { MortalityView } from './mortality';
import { StayView } from './stay';
import type { WorkflowViewProps } from './view';

const VIEWS = new Map<string, FunctionComponent<WorkflowViewProps>>([
  ['mortality', MortalityView],
  ['diagnosis', DiagnosisView],
  ['board', BoardView],
  ['stay', StayView],
]);

/** A workflow's own view. One that has none, or whose version this console cannot draw, gets its report, result and events. */
export function WorkflowView(props: WorkflowViewProps): VNode {
  const [error] = useErrorBoundary() as [unknown, unknown];
  const View = VIEWS.get(props.snapshot.workflow);
  if (View && !error) return <View {...props} />;
  const result = props.snapshot.result as { warnings?: readonly string[] };
  return (
    <>
      {View && <Notice tone="warn">The console could not draw this deliberation, so it shows the plain record.</Notice>}
      <div class="columns">
        <div class="stack">
          <ReportCard snapshot={props.snapshot} />
          <Card title="Result">
            <Verbatim label="As JSON" value={{ ...result, warnings: result.warnings?.map(withoutCommands) }} />
          </Card>
          <TokensCard events={props.events} />
        </div>
        <Timeline events={props.events} />
      </div>
    </>
  );
}
