import { scratchFolder } from '#test/data-folder';
import { eventually, freshDatabase } from '#test/stack';
import { freezableLink } from '#test/stack-link';
import { EventLog } from './event-log';
import { isOutage } from './outage';

it('gives up a frozen link at both ends, and no query for being slow', async () => {
  const database = await freshDatabase();
  const link = await freezableLink(database.url);
  const other = await EventLog.open({ dataDir: scratchFolder(), databaseUrl: database.url });
  const log = await EventLog.open({ dataDir: scratchFolder(), databaseUrl: link.url, databaseSilenceSeconds: 2 });
  const runner = log.dataSource.createQueryRunner();
  try {
    await log.claims.tryClaim('step');
    await log.dataSource.query('SELECT pg_sleep(2.5)');
    expect([await other.claims.tryClaim('step'), log.isCutOff]).toEqual([false, false]);

    await runner.startTransaction();
    await runner.query('LOCK erasure_gate');
    link.freeze();
    expect(await runner.query('SELECT 1').catch(isOutage)).toBe(true);
    await eventually('the claim to lapse', () => other.claims.tryClaim('step'));
    await other.dataSource.query('SELECT FROM erasure_gate');
    await eventually('it to know', () => log.isCutOff);

    link.thaw();
    await eventually('the link', () => !log.isCutOff);
  } finally {
    link.thaw();
    await Promise.all([log.close(), other.close()]);
    link.close();
    await database.drop();
  }
});
