import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { TokensCard } from '../../deliberation/tokens';
import { Notice } from '../../ui/elements';
import type { WorkflowViewProps } from '../view';
import { type Cited, CitationDialog } from './citations';
import { DriversCard } from './drivers';
import { MeasurementsCard } from './measurements';
import { PanelCard, ResidualCard } from './panel';
import { ReportCard } from './report';
import { RiskCard } from './risk';
import { RoutingCard } from './routing';
import type { ServedState } from './state';

export function MortalityView({ snapshot, events }: WorkflowViewProps): VNode {
  const state = snapshot.state as ServedState;
  const [cited, setCited] = useState<Cited>();
  const unowned = state.evidence?.findings.filter(({ id }) => state.assignment?.unowned.includes(id)) ?? [];
  const warnings = state.prediction?.warnings ?? state.case.warnings;
  return (
    <div class="stack">
      {state.prediction?.discordant && (
        <Notice tone="warn" title="The panel and the number disagree.">
          The panel's verdict is {state.prediction.panelVerdict}, while the risk lies in the {state.prediction.riskBand}{' '}
          band.
        </Notice>
      )}
      {unowned.length > 0 && (
        <Notice tone="danger" title="Severe findings that no seated department owns:">
          {unowned.map(({ label, value, unit }) => `${label} ${value} ${unit}`.trim()).join('; ')}
        </Notice>
      )}
      <div class="columns">
        <div class="stack">
          <RiskCard state={state} />
          <PanelCard state={state} onCite={setCited} />
          <ReportCard state={state} warnings={warnings} onCite={setCited} />
        </div>
        <div class="stack">
          <DriversCard evidence={state.evidence} />
          <RoutingCard assignment={state.assignment} />
          <ResidualCard state={state} />
          <TokensCard events={events} />
        </div>
      </div>
      <MeasurementsCard state={state} />
      {cited && <CitationDialog cited={cited} state={state} onClose={() => setCited(undefined)} />}
    </div>
  );
}
