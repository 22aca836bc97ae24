import type { VNode } from 'preact';
import type { Diff, ListPage } from '#platform';
import { call } from '../api/client';
import { useAction, useGet, useLive } from '../api/hooks';
import { useMay } from '../api/session';
import type { Snapshot } from '../api/types';
import { formatRisk, formatTime } from '../format';
import { navigate } from '../router';
import { Card, Field, Form } from '../ui/elements';
import { Await, Failed, Loading, NotYet } from '../ui/states';
import { causesInBrief } from './causes';
import { Comparison } from './comparison';

const EXAMPLES: Readonly<Record<string, string>> = {
  mortality: 'lactate=2 (every value), lactate@46.5=2 (one hour), lactate=none, age=50, max_round=1, llm.model=NAME',
  diagnosis: 'max_rounds=5, variant=lean, llm.model=NAME',
  baseline: 'lactate=2 (every value), age=50, max_round=1, llm.model=NAME',
  board: 'mode=rag, llm.model=NAME',
};

function Causes({ original, fork }: { original: string; fork: string }): VNode {
  const { data } = useGet<Diff>(`deliberations/${original}/diff/${fork}`);
  return <>{data ? causesInBrief(data) : 'Fork'}</>;
}

export function ForkTab({
  snapshot: { id, workflow },
  chosen,
}: {
  snapshot: Snapshot;
  chosen: string | undefined;
}): VNode {
  const mayFork = useMay('read', 'submit');
  const forks = useLive<ListPage>(`deliberations?forkOf=${id}`);
  const action = useAction();
  const show = (fork: string): void => navigate(['deliberations', id, 'what-if'], { fork }, { replace: true });
  const fork = async ({ changes = '', current }: Record<string, string>): Promise<void> => {
    const set = changes
      .split('\n')
      .map((line) => line.trim())
      .filter(Boolean);
    show(
      (
        await call<{ deliberationId: string }>(`deliberations/${id}/forks`, {
          body: { set, current: current === 'on' },
        })
      ).deliberationId,
    );
  };
  const rows = forks.data?.rows ?? [];
  const shownId = chosen ?? rows[0]?.deliberationId;
  const shown = rows.find(({ deliberationId }) => deliberationId === shownId);
  return (
    <>
      <div class="columns">
        <Card title="Run it again with a change" aside="The original stays as it is">
          {mayFork ? (
            <Form draft={`fork/${id}`} onSubmit={(fields) => action.run(() => fork(fields))}>
              <Field label="Changes, one to a line">
                <textarea name="changes" rows={2} spellcheck={false} />
              </Field>
              <p class="muted small">
                For example: {EXAMPLES[workflow] ?? 'KEY=VALUE'}. Only the steps that a change reaches are paid for
                again.
              </p>
              <Failed error={action.error} />
              <div class="row">
                <button class="primary" disabled={action.busy}>
                  Fork
                </button>
                <label class="choice">
                  <input type="checkbox" name="current" /> With today's models, prompts and corpus
                </label>
              </div>
            </Form>
          ) : (
            <NotYet>Forking takes a key with the roles read and submit.</NotYet>
          )}
        </Card>
        <Card title="Forks">
          <Await loaded={forks}>
            {() => (
              <div class="stack tight">
                {rows.length === 0 && <NotYet>This deliberation has not been forked.</NotYet>}
                {rows.map(({ deliberationId, openedAt, status, risk, headline }) => (
                  <button
                    key={deliberationId}
                    type="button"
                    class="chip neutral"
                    aria-pressed={deliberationId === shownId}
                    onClick={() => show(deliberationId)}
                  >
                    <Causes original={id} fork={deliberationId} /> ·{' '}
                    {status !== 'completed' ? status : risk === undefined ? headline : formatRisk(risk)} ·{' '}
                    {formatTime(openedAt)}
                  </button>
                ))}
              </div>
            )}
          </Await>
        </Card>
      </div>
      {shownId &&
        (shown?.status === 'running' ? (
          <Loading label="The fork is deliberating…" />
        ) : (
          <Comparison key={shownId} original={id} fork={shownId} version={shown?.events} />
        ))}
    </>
  );
}
