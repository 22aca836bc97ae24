import type { VNode } from 'preact';
import type { StayResult } from '#stay/rules';
import { formatCount, formatRisk, sentenceCase } from '../format';
import { noteText } from '../note-text';
import { href } from '../router';
import { Card, Facts, Notice } from '../ui/elements';
import { shownRisk } from '../ward/signs';
import { Sittings } from '../ward/sittings';
import { stayHref } from '../ward/wording';
import type { WorkflowViewProps } from './view';

/** One stream of a live stay, with the deliberations that it has set off. */
export function StayView({ snapshot }: WorkflowViewProps): VNode {
  const result = snapshot.result as unknown as StayResult;
  const { stay, fragments, hour, deliberations, warnings, continuedFrom, continuedIn } = result;
  const risk = shownRisk({ risk: result.expertsRisk, reliability: result.reliability });
  return (
    <Card title="Live stay" aside={<a href={stayHref(snapshot.subject.caseId)}>The course of the whole stay</a>}>
      <Facts
        across
        facts={{
          State: sentenceCase(stay),
          Messages: formatCount(fragments),
          'Data to hour': hour?.toFixed(1),
          "Experts' latest risk": risk !== undefined && formatRisk(risk),
          'Continued from': continuedFrom && <a href={href(['deliberations', continuedFrom])}>An earlier stream</a>,
          'Continued in': continuedIn && <a href={href(['deliberations', continuedIn])}>A later stream</a>,
        }}
      />
      <Sittings sittings={deliberations} />
      {warnings.map((warning) => (
        <Notice key={warning} tone="warn">
          {noteText(warning)}
        </Notice>
      ))}
    </Card>
  );
}
