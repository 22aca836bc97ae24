import type { VNode } from 'preact';
import type { StayCourse } from '#stay/rules';
import { useLive } from '../api/hooks';
import { sentenceCase } from '../format';
import { noteText } from '../note-text';
import { href } from '../router';
import { Badge, Card, Facts, Notice, useTitle } from '../ui/elements';
import { NotLive } from '../ui/live';
import { Await, NotYet } from '../ui/states';
import { CourseCard } from '../ward/course';
import { Attention, DataAge, isOpen, isQuiet, Risk, Support, useNow } from '../ward/signs';
import { Sittings } from '../ward/sittings';
import { hourText, placeText } from '../ward/wording';

export function StayPage({ caseId }: { caseId: string }): VNode {
  useTitle('Stay');
  const loaded = useLive<StayCourse>(`stays/${encodeURIComponent(caseId)}`);
  return (
    <div class="stack">
      <NotLive loaded={loaded} />
      <Await loaded={loaded}>{(stay) => <Stay stay={stay} />}</Await>
    </div>
  );
}

function Stay({ stay }: { stay: StayCourse }): VNode {
  const { caseId, stayId, patientId, state, ward, hour, deliberations, observations, warnings } = stay;
  const now = useNow();
  const place = placeText(stay);
  const latest = deliberations.at(-1);
  const isOn = (name: string): boolean => Boolean(observations.findLast(({ variable }) => variable === name)?.value);
  return (
    <>
      <div class="row">
        <h1>{place ? `${place} · ${caseId}` : caseId}</h1>
        {state !== 'admitted' && <Badge tone="warn">{sentenceCase(state)}</Badge>}
        {isOn('treatment_limit') && <Badge tone="warn">Treatment limit</Badge>}
        {isOn('sedation') && <Badge>Sedated</Badge>}
        {patientId && <a href={href(['deliberations'], { patientId })}>Patient {patientId}</a>}
        <a class="push" href={href(['ward'], { ward })}>
          {ward ? `Board of ${ward}` : 'All beds'}
        </a>
      </div>
      {isQuiet(stay, now) && (
        <Notice tone="warn" title="The feed has gone quiet.">
          What follows is how the patient stood at its last message.
        </Notice>
      )}
      <Card
        title={isOpen(stay) ? 'At the last message' : 'At the end of the stay'}
        aside={
          latest && (
            <a href={href(['deliberations', latest.deliberationId])}>
              The panel's latest report, of hour {hourText(latest.hour)}
            </a>
          )
        }
      >
        <Facts
          across
          facts={{
            Attention: <Attention row={stay} />,
            "Experts' risk of death in hospital": <Risk row={stay} />,
            Support: <Support row={stay} />,
            'Last message': <DataAge row={stay} now={now} />,
          }}
        />
      </Card>
      {hour === undefined ? (
        <Card title="Course of the stay">
          <NotYet>No hour of this stay has been assessed.</NotYet>
        </Card>
      ) : (
        <CourseCard stay={stay} hour={hour} />
      )}
      {warnings.length > 0 && (
        <Card title="Notes on the data">
          <ul>
            {warnings.map((warning) => (
              <li key={warning}>{noteText(warning)}</li>
            ))}
          </ul>
        </Card>
      )}
      <Card title="Deliberations" aside={<a href={href(['deliberations', stayId, 'events'])}>The stay's events</a>}>
        <Sittings sittings={deliberations} />
      </Card>
    </>
  );
}
