import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { scratchFolder } from '#test/data-folder';
import { withPoll } from '#test/poll-platform';
import { readSettings } from './load';

const folder = scratchFolder();

function load(yaml: string | Buffer, flags = {}, env = {}) {
  const config = join(folder, 'consilium.yaml');
  writeFileSync(config, yaml);
  return readSettings(withPoll.workflows, { config, ...flags }, env);
}

describe('settings', () => {
  it('takes flags over the environment over the file', () => {
    const yaml = 'llm:\n  concurrency: 1\n  model: from-file\n  timeoutSeconds: 9';
    const env = { CONSILIUM_LLM_CONCURRENCY: '2', CONSILIUM_LLM_MODEL: '007' };
    expect(load(yaml, { concurrency: 3 }, env).llm).toMatchObject({ concurrency: 3, model: '007', timeoutSeconds: 9 });
  });

  it("reads the contract's variables, and no others' keys", () => {
    const env = {
      CONSILIUM_KAFKA_BROKERS: 'a:1, b:2',
      CONSILIUM_ELASTICSEARCH_URL: 'http://localhost:9200',
      CONSILIUM_DATABASE_URL: '',
      OPENAI_API_KEY: 'stray',
    };
    const { kafka, knowledge, databaseUrl, llm } = load('', {}, env);
    expect([kafka.brokers, knowledge.elasticsearch.url, databaseUrl, llm.apiKey]).toEqual([
      ['a:1', 'b:2'],
      'http://localhost:9200',
      undefined,
      undefined,
    ]);
  });

  it('reads a secret from a file, or from a variable that the settings name', () => {
    writeFileSync(join(folder, 'secret'), '12345\n');
    expect(load('', {}, { CONSILIUM_LLM_API_KEY_FILE: join(folder, 'secret') }).llm.apiKey).toBe('12345');
    expect(load('llm: {apiKey: "${KEY}"}', {}, { KEY: 'a: b' }).llm.apiKey).toBe('a: b');
    expect(() => load('llm: {apiKey: "${KEY}"}')).toThrow('${KEY}, but that variable is not set');
  });

  it("gives a bare key to the workflow, over its preset, whose platform settings yield to the file's", () => {
    expect(load('poll: {weight: 5}', { preset: 'heavy' })).toMatchObject({
      maxOpen: 7,
      workflows: { poll: { weight: 10 } },
    });
    const flags = { preset: 'heavy', workflow: 'poll', set: ['weight=2'] };
    expect(load('max_open: 3', flags)).toMatchObject({ maxOpen: 3, workflows: { poll: { weight: 2 } } });
  });

  it("leaves the user's own keys as they are written", () => {
    const { llm } = load(
      'LLM:\n  extra:\n    chat_template_kwargs: {enable_thinking: false}\n  prices:\n    gpt-4.1: {prompt: 2, completion: 8}',
    );
    expect([llm.extra, Object.keys(llm.prices)]).toEqual([
      { chat_template_kwargs: { enable_thinking: false } },
      ['gpt-4.1'],
    ]);
  });

  it.each([
    ['a byte order mark and Windows line ends', '\ufeffkafka:\r\n  tls: true\r\n  drainSeconds: 1.5\r\n'],
    ['UTF-16', Buffer.from('\ufeffkafka:\n  tls: true\n  drainSeconds: 1.5\n', 'utf16le')],
    ['tabs, yes and a decimal comma', 'Kafka:\n\tTLS: Yes\n\tdrain-seconds: 1,5\nllm:\n'],
    ['a tab among spaces, and a no-break space', 'kafka:\n  tls:\u00a0true\n\tdrainSeconds: 1.5\n'],
    ['quoted values', 'kafka: {tls: "true", drain_seconds: "1.5"}'],
  ])('reads a file with %s', (_name, yaml) => {
    expect(load(yaml).kafka).toMatchObject({ tls: true, drainSeconds: 1.5 });
  });

  it.each([
    ['llm:\n  modle: x', {}, {}, /consilium.yaml: unknown setting 'llm.modle'. Did you mean 'model'/],
    ['maxOpen: 1\nmax_open: 2', {}, {}, /'maxOpen' is set twice/],
    ['maxOpen: 1,000', {}, {}, /consilium.yaml: maxOpen: must be a number/],
    ['llm:\n  apiKey: [s3cret\n', {}, {}, /^(?!.*s3cret).*consilium.yaml: .*line \d/s],
    ['', { set: ['nonsense=1'] }, {}, /--set: unknown setting 'nonsense'/],
    ['', { set: ['weight'] }, {}, /KEY=VALUE/],
    ['', { set: ['llm.extra.__proto__.x=1'] }, {}, /unknown setting/],
    ['', { preset: 'nope', workflow: 'poll' }, {}, /unknown preset 'nope'. Known: heavy/],
    ['', {}, { CONSILIUM_MAX_OPEN: '-1' }, /CONSILIUM_MAX_OPEN: maxOpen/],
  ])('names the place and the cause of a mistake (%#)', (yaml, flags, env, message) => {
    expect(() => load(yaml, flags, env)).toThrow(message);
  });
});
