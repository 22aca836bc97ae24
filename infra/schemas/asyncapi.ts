import { DEAD_LETTER_TOPIC, EVENTS_TOPIC, schemaIdOf, WAKE_TOPIC } from '#bus';
import {
  CASES,
  serviceLayouts,
  subscriptionsOf,
  topicsOf,
  WORKFLOW_HEADER,
} from '#platform/bus/layout';
import { OUTCOMES_TOPIC } from '#outcome/host/registration';
import type { WorkflowRegistry } from '#platform/workflows/registry';
import { OBSERVATIONS_TOPIC } from '#stay/host/topic';
import type { JsonObject } from './event-schemas';

const PUBLIC_EVENTS = ['prediction.fused'];

const text = (description: string): JsonObject => ({ type: 'string', description });
const headers = (properties: JsonObject, required: string[] = []): JsonObject => ({ type: 'object', properties, required });

const CLOUD_EVENT_HEADERS = headers(
  {
    ce_specversion: { const: '1.0' },
    ce_id: text('The same on every delivery of the event.'),
    ce_source: text('`/consilium/<workflow>`'),
    ce_type: text('`consilium.<event type>`, whatever the topic prefix.'),
    ce_subject: text("The deliberation's id, which is also the key."),
    ce_time: { type: 'string', format: 'date-time' },
    ce_sequence: text("The event's place in its deliberation, padded with zeros."),
    ce_dataschema: text(`The \`$id\` of the data's schema, such as \`${schemaIdOf('prediction.fused')}\`.`),
    ce_dataref: text('Set, with no value, where the event is too large for Kafka: its path on the gateway.'),
    ce_due: text('Internal: the stages that the message wakes.'),
  },
  ['ce_specversion', 'ce_id', 'ce_source', 'ce_type', 'ce_subject', 'ce_time', 'ce_sequence'],
);

const DEAD_LETTER_HEADERS = headers(
  {
    'dead-letter-id': text('Its id in `consilium dead-letter`.'),
    'dead-letter-cause': text('Why it was refused.'),
    'dead-letter-topic': text('Where it was.'),
    'dead-letter-partition': text('Where it was.'),
    'dead-letter-offset': text('Where it was.'),
    'dead-letter-group': text('The consumer group that refused it.'),
    'dead-letter-bytes': text("The value's length."),
    'dead-letter-value': text('Set where the message was too large to copy, and was left in place.'),
    'consilium-sent-at': text('When it was first sent.'),
  },
  ['dead-letter-id', 'dead-letter-cause', 'dead-letter-topic', 'dead-letter-partition', 'dead-letter-offset'],
);

const CURRENT_RESULT = {
  type: 'object',
  description: 'The result as the API gives it, with these fields among others.',
  properties: {
    caseId: { type: 'string' },
    deliberationId: { type: 'string', format: 'uuid' },
    status: { enum: ['completed', 'failed'] },
    revision: { type: 'integer', description: 'It only grows.' },
    trigger: text("`submission`, or why a live stay's panel sat."),
  },
  required: ['caseId', 'deliberationId', 'status', 'revision', 'trigger'],
};

function describeTopic(name: string, workflows: WorkflowRegistry, eventTypes: ReadonlySet<string>): { description: string; message: JsonObject } {
  const cloudEvent = { headers: { $ref: '#/components/schemas/cloudEventHeaders' } };
  if (name === CASES.topics[0]) {
    return {
      description: 'Public. Whole cases, one a message. The other formats of docs/input-formats.md are read too.',
      message: {
        headers: headers({ [WORKFLOW_HEADER]: text('Another workflow than `mortality`, whose own input the value then is.') }),
        payload: { $ref: './case.schema.json' },
      },
    };
  }
  if (name === OBSERVATIONS_TOPIC) {
    return {
      description: 'Public. Fragments of running stays, as in docs/live-feed.md. Give the fragments of one stay one key. The header consilium-source may name one of `feed.sources`.',
      message: {},
    };
  }
  if (name === OUTCOMES_TOPIC) {
    return {
      description: 'Public. Deaths in hospital and survivals, one or a list, as `POST /v1/outcomes` takes them.',
      message: {},
    };
  }
  if (name === DEAD_LETTER_TOPIC) {
    return {
      description: 'Public. Messages that were refused, each with the key, value and headers that it came with.',
      message: { headers: DEAD_LETTER_HEADERS },
    };
  }
  if (workflows.all.some(({ current }) => current?.topic === name)) {
    return {
      description:
        "Public, and compacted. Each case's current result, or the failure in its place, under a random key that stays the same for the case. A message with no value says that it was erased or withdrawn.",
      message: { payload: CURRENT_RESULT },
    };
  }
  if (name === EVENTS_TOPIC) {
    const description = 'Internal. Every event that has no topic of its own. `ce_dataschema` names its schema in events/.';
    return { description, message: cloudEvent };
  }
  if (name === WAKE_TOPIC) return { description: 'Internal. Wakes a stage, and has no value.', message: cloudEvent };
  if (!eventTypes.has(name)) return { description: "Internal. The installation's own bookkeeping.", message: {} };
  return {
    description: PUBLIC_EVENTS.includes(name)
      ? 'Public. The result of a deliberation, delivered at least once.'
      : 'Internal. Its data may change with the version of its workflow.',
    message: { ...cloudEvent, payload: { $ref: `./events/${name}.schema.json` } },
  };
}

export function asyncApiDocument(workflows: WorkflowRegistry, eventTypes: ReadonlySet<string>, version: string): JsonObject {
  const topics = topicsOf(workflows);
  const channel = (topic: string): JsonObject => ({ $ref: `#/channels/${topic}` });
  const channels = topics.map(({ name }) => {
    const { description, message } = describeTopic(name, workflows, eventTypes);
    return [name, { address: `consilium.${name}`, description, messages: { [name]: message } }];
  });
  const receiving = serviceLayouts(workflows).flatMap((service) =>
    subscriptionsOf(service).flatMap(({ group, topics }) =>
      topics.map((topic) => [
        `${group}.receives.${topic}`,
        {
          action: 'receive',
          channel: channel(topic),
          tags: [{ name: service.name }],
          bindings: { kafka: { groupId: { type: 'string', enum: [`consilium.${group}`] } } },
        },
      ]),
    ),
  );
  const sending = topics
    .filter(({ name, foreign }) => !foreign || name === DEAD_LETTER_TOPIC)
    .map(({ name }) => [`sends.${name}`, { action: 'send', channel: channel(name) }]);
  return {
    asyncapi: '3.0.0',
    info: {
      title: 'Consilium',
      version,
      description: 'The Kafka topics, under the default prefix. Events are CloudEvents 1.0 in binary mode.',
      license: { name: 'Apache-2.0' },
    },
    defaultContentType: 'application/json',
    servers: { compose: { host: '127.0.0.1:9092', protocol: 'kafka', description: 'The broker of docker-compose.yml.' } },
    channels: Object.fromEntries(channels),
    operations: Object.fromEntries([...receiving, ...sending]),
    components: { schemas: { cloudEventHeaders: CLOUD_EVENT_HEADERS } },
  };
}
