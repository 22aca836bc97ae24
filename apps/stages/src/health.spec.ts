import { ConflictError, TooLargeError, UsageError } from '#engine';
import { classify } from '#platform/runtime/classify';
import { assessHealth } from './health';

const well = { log: { ping: async () => undefined }, listeners: new Map(), relayProblem: undefined, isStopping: false };
const listening = (state: object) => ({ listeners: new Map([['fusion', { state: () => state }]]) });

describe('health', () => {
  it.each([
    ['all is well', listening({}), true, []],
    ['a consumer has stopped', listening({ stopped: 'crashed' }), false, ['fusion is not consuming: crashed']],
    ['handlers wait', listening({ waiting: 'no bundle' }), true, ['fusion is waiting: no bundle']],
    [
      'the database is down',
      { log: { ping: () => Promise.reject(new Error('refused')) } },
      true,
      ['the database is out of reach: refused'],
    ],
    ['the relay is stuck', { relayProblem: 'no broker' }, true, ['events cannot be published: no broker']],
    ['it drains', { isStopping: true }, true, ['the service is stopping']],
  ])('when %s', async (_, vitals, live, problems) => {
    expect(await assessHealth({ ...well, ...vitals })).toEqual({ live, ready: problems.length === 0, problems });
  });
});

describe("a handler's error", () => {
  const refusedConnection = Object.assign(new Error('connect'), { code: 'ECONNREFUSED' });

  it.each([
    [new TooLargeError('too many observations'), 'refused'],
    [new ConflictError('the stay has ended'), 'refused'],
    [new UsageError('no bundle'), 'outage'],
    [new Error('search failed', { cause: refusedConnection }), 'outage'],
    [new TypeError('a bug'), 'unknown'],
  ])('%s is taken as %s', (error, kind) => expect(classify(error)).toBe(kind));
});
