import fs from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { prepareDataFolder, scratchFolder } from '#test/data-folder';
import { EventLog } from '../event-log';
import { lockFolder } from './folder-lock';

describe('the embedded store', () => {
  let dataDir: string;
  let holder: EventLog;
  const numbers = async (log) => (await log.dataSource.query('SELECT n FROM t ORDER BY n')).map(({ n }) => n);

  beforeAll(async () => {
    dataDir = scratchFolder();
    await prepareDataFolder(dataDir);
    holder = await EventLog.open({ dataDir });
    await holder.dataSource.query('CREATE TABLE t (n integer)');
  });

  it('syncs each commit to disk', async () => {
    const fsync = jest.spyOn(fs, 'fsyncSync');
    for (let n = 1; n <= 5; n++) await holder.dataSource.query('INSERT INTO t VALUES ($1)', [n]);
    expect(fsync.mock.calls.length).toBeGreaterThanOrEqual(5);
    fsync.mockRestore();
    await holder.dataSource.query('DELETE FROM t');
  });

  it('keeps overlapping transactions apart', async () => {
    const rolledBack = holder.dataSource.transaction(async (manager) => {
      await manager.query('INSERT INTO t VALUES (1)');
      await new Promise((resolve) => setTimeout(resolve, 30));
      throw new Error('undo');
    });
    await Promise.all([
      expect(rolledBack).rejects.toThrow('undo'),
      holder.dataSource.query('INSERT INTO t VALUES (2)'),
    ]);
    expect(await numbers(holder)).toEqual([2]);
  });

  it('lends the database and its claims to a guest, which takes over when the holder stops', async () => {
    const guest = await EventLog.open({ dataDir });
    await guest.dataSource.query('INSERT INTO t VALUES ($1)', [3]);
    expect(await numbers(holder)).toEqual([2, 3]);
    expect([await guest.claims.tryClaim('x'), await holder.claims.tryClaim('x')]).toEqual([true, false]);
    await expect(guest.dataSource.query('SELECT 1/0')).rejects.toMatchObject({ code: '22012' });

    const [, meanwhile] = await Promise.all([holder.close(), numbers(guest)]);
    expect(meanwhile).toEqual([2, 3]);
    await guest.close();
  });
});

describe('the folder lock', () => {
  const address = { port: 1, token: 't' };

  it('has one holder at a time', () => {
    const folder = scratchFolder();
    const first: any = lockFolder(folder, address);
    expect(lockFolder(folder, address)).toMatchObject({ holder: { pid: process.pid }, isLocal: true });
    first.release();
    expect(lockFolder(folder, address)).toHaveProperty('release');
  });

  it('trusts a holder on another machine until its heartbeat stops', () => {
    const folder = scratchFolder();
    const file = join(folder, 'lock.4');
    fs.writeFileSync(file, JSON.stringify({ ...address, pid: 1, startedAt: null, machine: `not-${hostname()}` }));
    expect(lockFolder(folder, address)).toMatchObject({ isLocal: false });
    fs.utimesSync(file, 0, 0);
    expect(lockFolder(folder, address)).toHaveProperty('release');
    expect(fs.readdirSync(folder)).toEqual(['lock.5']);
  });
});
