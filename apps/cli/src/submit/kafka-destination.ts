import { hash } from 'node:crypto';
import type { ClinicalCase } from '#ehr/pure';
import { digestOf, InputError, type Opening } from '#engine';
import { OUTCOMES_TOPIC } from '#outcome/host/registration';
import type { ListRow, DeliberatingHost, Result } from '#platform';
import { publishCases, withKafka } from '#platform/bus/kafka';
import { CASES } from '#platform/bus/layout';
import { OBSERVATIONS_TOPIC } from '#stay/host/topic';
import type { Destination } from './destination';

const contentOf = ({ profile, observations }: ClinicalCase): string => digestOf({ profile, observations });

export function kafkaDestination(host: DeliberatingHost): Destination {
  const finder = new ResultFinder(host);
  async function publish(topic: string, caseId: string, value: string): Promise<void> {
    // One byte of a digest keeps a stay's messages in order, and cannot be traced to its id.
    const key = hash('sha256', caseId).slice(0, 2);
    await withKafka(host, (bus) => bus.publish([{ topic, key, value, headers: {} }]));
  }
  return {
    name: `Kafka at ${host.settings.kafka.brokers.join(', ')}`,
    log: host.deliberations,
    async sendCase(stay) {
      const { caseId } = stay;
      const startedAt = Date.now();
      await publishCases(host, [{ caseId, body: JSON.stringify(stay) }]);
      return finder.follow({ caseId, content: contentOf(stay), startedAt, publishedAt: Date.now() });
    },
    sendOutcome: (outcome) => publish(OUTCOMES_TOPIC, String(outcome.caseId), JSON.stringify(outcome)),
    sendFragment: (caseId, value) => publish(OBSERVATIONS_TOPIC, caseId, value),
  };
}

interface Published {
  readonly caseId: string;
  readonly content: string;
  readonly startedAt: number;
  readonly publishedAt: number;
}

/** Finds in the log what became of a published case. The results topic is silent on a repeated case and on a failure. */
class ResultFinder {
  /** Intake has read everything that was published before this time. */
  private readUntil = 0;

  constructor(private readonly host: DeliberatingHost) {}

  follow(published: Published): { result(): Promise<Result | undefined> } {
    let id: string | undefined;
    return {
      result: async () => {
        id ??= await this.find(published);
        return id === undefined ? undefined : this.host.deliberations.result(id);
      },
    };
  }

  private async find(published: Published): Promise<string | undefined> {
    const match = await this.newestMatch(published);
    if (match && Date.parse(match.openedAt) >= published.startedAt) return match.deliberationId;
    // An older deliberation may have other settings, so it counts only once intake has had its say.
    if (!(await this.intakeHasRead(published))) return undefined;
    const stored = await this.newestMatch(published);
    if (!stored) throw new InputError('intake did not store it: see `consilium dead-letter list`');
    return stored.deliberationId;
  }

  private async newestMatch({ caseId, content }: Published): Promise<ListRow | undefined> {
    const { deliberations } = this.host;
    const { rows } = await deliberations.list({ caseId, workflow: 'mortality' });
    if (rows.length === 0) return undefined;
    const lastSubmitted = await deliberations.resolve(caseId);
    for (const row of [...rows.filter(({ deliberationId }) => deliberationId === lastSubmitted), ...rows]) {
      const [first] = await deliberations.events(row.deliberationId);
      const opening = first?.data as Opening<ClinicalCase> | null;
      if (opening && contentOf(opening.input) === content) return row;
    }
    return undefined;
  }

  private async intakeHasRead({ publishedAt }: Published): Promise<boolean> {
    if (this.readUntil > publishedAt) return true;
    const askedAt = Date.now();
    const { groups } = await withKafka(this.host, (bus) => bus.describe([CASES]));
    const lags = groups.flatMap(({ lags }) => lags);
    if (lags.length > 0 && lags.every(({ lag }) => lag === 0)) this.readUntil = askedAt;
    return this.readUntil > publishedAt;
  }
}
