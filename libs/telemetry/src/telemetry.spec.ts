import { createLogger, startProbeServer, Telemetry } from '.';

function logged(format: 'json' | 'plain') {
  const lines: string[] = [];
  return { lines, logger: createLogger({ level: 'info', format, write: (line) => lines.push(line) }) };
}
const fresh = () => new Telemetry(logged('json').logger);
const samples = async (telemetry, name) =>
  (await telemetry.scrape()).split('\n').filter((line) => line.startsWith(name));

describe('metrics', () => {
  it('bound a label, and lose no count', async () => {
    const telemetry = fresh();
    for (let index = 0; index < 500; index++) telemetry.model.responses({ provider: 'default', model: `m${index}` });
    const lines = await samples(telemetry, 'consilium_llm_responses_total');
    expect(lines).toHaveLength(101);
    expect(lines.at(-1)).toBe('consilium_llm_responses_total{provider="default",model="other"} 400');
  });

  it('leave out a gauge whose source fails, where zero would look healthy', async () => {
    const telemetry = fresh();
    telemetry.flow.outboxAge(
      jest
        .fn()
        .mockResolvedValueOnce([{ value: 7 }])
        .mockRejectedValue(new Error('down')),
    );
    expect(await samples(telemetry, 'consilium_outbox')).toEqual(['consilium_outbox_oldest_age_seconds 7']);
    expect(await samples(telemetry, 'consilium_outbox')).toEqual([]);
  });

  it('are served while a source hangs, and do not pile requests on it', async () => {
    jest.useFakeTimers();
    const telemetry = fresh();
    const hanging = jest.fn(() => new Promise<never>(() => {}));
    telemetry.flow.consumerLag(hanging);
    telemetry.flow.consumerLag(() => [{ group: 'g', topic: 't', value: 3 }]);
    const scrapes = Promise.all([1, 2].map(() => samples(telemetry, 'consilium_consumer_lag')));
    await jest.runAllTimersAsync();
    jest.useRealTimers();
    expect(await scrapes).toEqual(Array(2).fill(['consilium_consumer_lag{group="g",topic="t"} 3']));
    expect(hanging).toHaveBeenCalledTimes(1);
  });
});

describe('the log', () => {
  it("is JSON with the deliberation's id, and without the patient's or an error's text", () => {
    const { logger, lines } = logged('json');
    const err = Object.assign(new Error('bad row\n    at MRN-4711'), { code: '22P02', parameters: ['MRN-4711'] });
    logger.warn({ deliberationId: 'd-1', caseId: 'MRN-4711', row: { patientId: 'MRN-4711' }, err }, 'Failed');
    logger.error(err);
    logger.error({ err });
    expect(JSON.parse(lines[0])).toMatchObject({
      level: 'warn',
      deliberationId: 'd-1',
      msg: 'Failed',
      err: { code: '22P02' },
    });
    expect(lines[0]).toContain('telemetry.spec.ts');
    expect(lines.join()).not.toContain('MRN-4711');
  });

  it('is the bare message for a person at a terminal', () => {
    const { logger, lines } = logged('plain');
    logger.warn({ deliberationId: 'd-1' }, 'Trying again');
    expect(lines).toEqual(['Trying again\n']);
  });
});

it('serves metrics, tells liveness from readiness, and names a port that is taken', async () => {
  const options = {
    host: '127.0.0.1',
    port: 0,
    telemetry: fresh(),
    health: () => ({ live: true, ready: false, problems: ['no broker'] }),
  };
  const server = await startProbeServer(options);
  try {
    const [metrics, live, ready, other] = await Promise.all(
      ['metrics', 'healthz', 'readyz', 'x'].map((path) => fetch(`${server.url}/${path}`)),
    );
    expect([metrics, live, ready, other].map(({ status }) => status)).toEqual([200, 200, 503, 404]);
    expect(await metrics.text()).toContain('# TYPE consilium_llm_tokens_total counter');
    expect(await ready.json()).toMatchObject({ problems: ['no broker'] });
    await expect(startProbeServer({ ...options, port: Number(new URL(server.url).port) })).rejects.toThrow(
      'EADDRINUSE',
    );
  } finally {
    await server.stop();
  }
});
