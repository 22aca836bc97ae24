import { ErasedError, mapConcurrently } from '#engine';
import { scratchFolder } from '#test/data-folder';
import { newPoll, twoReplicas } from '#test/log-contract';
import { freshDatabase, query } from '#test/stack';
import { payloadsHolding } from '#test/stored-payloads';

const ERASURES = Number(process.env.TEST_ERASURES ?? 40);
const AT_ONCE = 4;

let database;
const replicas = twoReplicas(async () => {
  database = await freshDatabase();
  return { CONSILIUM_DATA_DIR: scratchFolder(), CONSILIUM_DATABASE_URL: database.url };
});
afterAll(() => database.drop());

/** Whether each write came first. The erasure starts at once, or when one of the writes has ended. */
async function race(trial: number): Promise<boolean[]> {
  const { deliberations, audit } = replicas.one.platform;
  const poll = newPoll({ patientId: `patient-${trial}`, question: 'a secret', voters: 1 });
  const sentAt = new Date(Date.now() - 1000);
  const { id } = await deliberations.submit('poll', poll);
  const writes = [
    deliberations.submit('poll', { ...poll, voters: 2 }, { source: id }),
    deliberations.submit('poll', { ...poll, caseId: `${poll.caseId}-next` }, { sentAt }),
    audit.fork(id, {}, 'test'),
    audit.fork(id, { set: ['voters=2'] }, 'test'),
  ].map((write) => write.then(Boolean, (error) => (error instanceof ErasedError ? false : Promise.reject(error))));
  await writes[trial % (writes.length + 1)];
  await replicas.two.platform.audit.erase({ patientId: poll.patientId }, 'officer');
  return Promise.all(writes);
}

it(
  `leaves no survivor of ${ERASURES} erasures that race with writes`,
  async () => {
    const outcomes = new Set<boolean>();
    const trials = Array.from({ length: ERASURES }, (_, trial) => trial);
    for await (const cameFirst of mapConcurrently(trials, AT_ONCE, race)) cameFirst.forEach((one) => outcomes.add(one));

    expect(outcomes).toContain(true);
    const survivors = await query(
      database.url,
      `SELECT id FROM streams WHERE status <> 'erased' UNION SELECT stream_id FROM subjects
     UNION SELECT stream_id FROM current_results WHERE stream_id IS NOT NULL`,
    );
    expect(survivors).toEqual([]);
    expect(await payloadsHolding((sql) => query(database.url, sql), 'secret')).toEqual([]);
    expect(await replicas.two.platform.audit.verify()).toMatchObject({ ok: true, derived: 0 });
  },
  120_000 + 1000 * ERASURES,
);
