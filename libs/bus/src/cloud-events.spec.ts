import { InputError } from '#engine';
import { message, text } from '#test/bus-contract';
import { dataOf, dueDeliberation, route, toCloudEvent } from './cloud-events';

const streamId = '0b0e5e0c-6f0a-4d57-9d6c-1d1f3f1f7a10';
const row = {
  id: 'e1',
  topic: 'evidence.built',
  streamId,
  workflow: 'mortality',
  sequence: 3,
  time: '2025-01-01T00:00:00.000Z',
  payload: '{"key":1,"value":2}',
  due: ['routing'],
};

describe('CloudEvents', () => {
  it('puts the attributes in headers, and the recorded bytes in the value', () => {
    expect(toCloudEvent(row)).toEqual({
      topic: 'evidence.built',
      key: streamId,
      value: '{"key":1,"value":2}',
      headers: {
        ce_specversion: '1.0',
        ce_id: 'e1',
        ce_source: '/consilium/mortality',
        ce_type: 'consilium.evidence.built',
        ce_subject: streamId,
        ce_time: '2025-01-01T00:00:00.000Z',
        ce_sequence: '0000000003',
        ce_due: 'routing',
        ce_dataschema: 'urn:consilium:event:evidence.built:1',
        'content-type': 'application/json',
      },
      reference: { ce_dataref: `/v1/deliberations/${streamId}/events?after=2` },
    });
  });

  it('wakes only the stages that are due', () => {
    const event = toCloudEvent({ ...row, due: ['routing', 'fusion'] });
    const woken = ['routing', 'fusion', 'rout'].map((stage) => dueDeliberation(event, stage));
    expect(woken).toEqual([streamId, streamId, undefined]);
    expect(dueDeliberation(toCloudEvent({ ...row, due: [] }), 'routing')).toBeUndefined();
  });

  it('routes an event to its own topic, or else to the shared one with a wake for each stage that is due', () => {
    const routed = (changes, ...own) =>
      route({ ...row, ...changes }, new Set(own)).map(({ topic, value, headers }) => [topic, value, headers.ce_due]);
    expect(routed({}, 'evidence.built')).toEqual([['evidence.built', row.payload, 'routing']]);
    expect(routed({ due: ['routing', 'fusion'] })).toEqual([
      ['events', row.payload, undefined],
      ['wake', null, 'routing'],
      ['wake', null, 'fusion'],
    ]);
    expect(routed({ topic: 'wake.routing', payload: null })).toEqual([['wake', null, 'routing']]);
  });

  it("refuses a stranger's message on a stage's topic", () => {
    expect(() => dueDeliberation(message('evidence.built', null, '{}'), 'routing')).toThrow(InputError);
    expect(() => dueDeliberation(toCloudEvent({ ...row, streamId: "1' or" }), 'routing')).toThrow(/ce_subject/);
  });

  it.each([
    ['{"data":{"caseId":"a"}}', '{"caseId":"a"}'],
    ['{"data":"Time,Parameter"}', 'Time,Parameter'],
    ['\ufeff{"data_base64":"aGk="}', 'hi'],
  ])('unwraps the structured event %s', (value, data) => {
    expect(text(dataOf(message('cases', null, value, { 'content-type': 'application/cloudevents+json' })))).toBe(data);
    expect(text(dataOf(message('cases', null, value)))).toBe(value);
  });

  it.each([
    { 'Content-Type': 'application/cloudevents+json; charset=UTF-8' },
    { 'CONTENT-TYPE': '"Application/CloudEvents+JSON"' },
  ])('knows a structured event by the header %j', (headers) => {
    expect(text(dataOf(message('cases', null, '{"data":"a","data_base64":null}', headers)))).toBe('a');
  });

  it('names a tombstone', () => {
    expect(() => dataOf(message('cases', 'k', null))).toThrow(/tombstone/);
  });

  it.each(['{}', '{"data":null}', '{"data"', '[]'])('refuses the structured event %s', (value) => {
    const event = message('cases', null, value, { 'content-type': 'application/cloudevents+json' });
    expect(() => dataOf(event)).toThrow(InputError);
  });
});
