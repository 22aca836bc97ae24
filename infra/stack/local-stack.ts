import { createHash, randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Elasticsearch } from './elasticsearch';
import { checkout, freePort, stackHome } from './host';
import { Kafka, KafkaBroker } from './kafka';
import { Postgres } from './postgres';
import { elasticsearchHome, javaHome, kafkaClasspath, postgresFolder } from './programs';
import type { Server, StackConfig } from './server';

const CONFIG_FILE = 'stack.json';

async function newConfig(brokers: number): Promise<StackConfig> {
  const taken: number[] = [];
  const next = async (): Promise<number> => {
    const port = await freePort(taken);
    taken.push(port);
    return port;
  };
  const moreBrokers: number[] = [];
  while (moreBrokers.length < brokers - 1) moreBrokers.push(await next());
  return {
    moreBrokers,
    password: randomBytes(18).toString('hex'),
    ports: {
      postgres: await next(),
      kafka: await next(),
      kafkaSecure: await next(),
      kafkaController: await next(),
      elasticsearch: await next(),
      elasticsearchNodes: await next(),
    },
  };
}

/** PostgreSQL, Kafka and Elasticsearch on loopback, without Docker. */
export class LocalStack {
  readonly postgres: Postgres;
  readonly kafka: Kafka;
  readonly moreBrokers: readonly KafkaBroker[];
  readonly elasticsearch: Elasticsearch;

  private constructor(
    readonly folder: string,
    readonly config: StackConfig,
  ) {
    this.postgres = new Postgres(join(folder, 'postgres'), config);
    this.kafka = new Kafka(join(folder, 'kafka'), config);
    this.moreBrokers = (config.moreBrokers ?? []).map(
      (port, index) => new KafkaBroker(join(folder, `kafka-${index + 2}`), config, index + 2, port),
    );
    this.elasticsearch = new Elasticsearch(join(folder, 'elasticsearch'), config);
  }

  /** Each checkout has its own stacks, with their own data and ports. */
  static folderOf(name: string): string {
    return join(stackHome, 'stacks', `${name}-${createHash('sha256').update(checkout).digest('hex').slice(0, 8)}`);
  }

  static find(folder: string): LocalStack | undefined {
    const file = join(folder, CONFIG_FILE);
    return existsSync(file) ? new LocalStack(folder, JSON.parse(readFileSync(file, 'utf8')) as StackConfig) : undefined;
  }

  static async findOrCreate(folder: string, brokers = 1): Promise<LocalStack> {
    const found = LocalStack.find(folder);
    if (found) return found;
    const config = await newConfig(brokers);
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, CONFIG_FILE), JSON.stringify(config), { mode: 0o600 });
    return new LocalStack(folder, config);
  }

  private get brokers(): string {
    return [this.kafka, ...this.moreBrokers].map(({ brokers }) => brokers).join(',');
  }

  /** The variables that point Consilium at this stack. */
  get environment(): Record<string, string> {
    return {
      CONSILIUM_DATABASE_URL: this.postgres.url,
      CONSILIUM_KAFKA_BROKERS: this.brokers,
      CONSILIUM_ELASTICSEARCH_URL: this.elasticsearch.url,
    };
  }

  /** The variables that point the `stack` tests at it. */
  get testEnvironment(): Record<string, string> {
    return {
      TEST_DATABASE_URL: this.postgres.url,
      TEST_KAFKA_BROKERS: this.brokers,
      TEST_ELASTICSEARCH_URL: this.elasticsearch.url,
      TEST_STACK_FOLDER: this.folder,
    };
  }

  /** Starts what is not running, and returns when all answer. */
  async up(): Promise<void> {
    // One after the other, since package managers lock each other out.
    for (const install of [postgresFolder, javaHome, kafkaClasspath, elasticsearchHome]) await install();
    await this.each((server) => server.start());
  }

  async down(): Promise<void> {
    await this.each((server) => server.stop());
  }

  /** Stops the servers at once, and deletes their data. */
  async destroy(): Promise<void> {
    await this.each((server) => server.stop(server === this.postgres ? 'SIGQUIT' : 'SIGKILL'));
    rmSync(this.folder, { recursive: true, force: true, maxRetries: 5 });
  }

  /** Lets every server finish before it reports a failure, so that none is left half started. */
  private async each(action: (server: Server) => Promise<void>): Promise<void> {
    const servers = [this.postgres, this.kafka, ...this.moreBrokers, this.elasticsearch];
    const outcomes = await Promise.allSettled(servers.map(action));
    for (const outcome of outcomes) if (outcome.status === 'rejected') throw outcome.reason;
  }
}
