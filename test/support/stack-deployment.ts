import { execFile, spawn, type ChildProcessWithoutNullStreams } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { postgresFolder } from '../../infra/stack/programs';
import { finished, type Finished } from './cli';
import { cleanEnvironment } from './data-folder';
import { projectRoot } from './project-root';
import { eventually, query, servers, uniqueName } from './stack';
import { composeService } from './stack-compose';
import { consume, deleteTopics, produce, type Consumed } from './stack-kafka';
import { Service } from './stack-service';
import { storedPayloads } from './stored-payloads';

type Env = Record<string, string>;

/**
 * One installation on the test servers. Its processes have the commands and the environment that docker-compose.yml
 * gives them, with only addresses, folders and names changed, and its database is set up by compose's own steps.
 */
export class Deployment {
  /** Of its database and its owner, and the prefix of its topics and indices. */
  readonly name = uniqueName();
  readonly dir = mkdtempSync(join(tmpdir(), 'consilium-stack-test-'));
  readonly services: Service[] = [];

  private constructor(private readonly extraEnv: Env) {}

  static async create(env: Env = {}): Promise<Deployment> {
    const deployment = new Deployment(env);
    await deployment.setUp();
    return deployment;
  }

  get superuserUrl(): string {
    return Object.assign(new URL(servers.databaseUrl), { pathname: this.name }).href;
  }

  /** As the owner of its tables. */
  get ownerUrl(): string {
    return this.readSecret(composeService('migrate').environment.CONSILIUM_DATABASE_URL_FILE!);
  }

  /** As its services. */
  get serviceUrl(): string {
    return this.readSecret(composeService('intake').environment.CONSILIUM_DATABASE_URL_FILE!);
  }

  get adminKey(): string {
    return this.readSecret(composeService('gateway').environment.CONSILIUM_GATEWAY_ADMIN_KEY_FILE!);
  }

  /** One process for the named services, or for all. Resolves when it is ready. A gateway in it asks for no key. */
  start(names: readonly string[] = [], env: Env = {}): Promise<Service> {
    return this.launch(names, env).ready();
  }

  launch(names: readonly string[], env: Env = {}): Service {
    return this.track(names.join('+') || 'all', this.spawn('intake', env, ['serve', ...names, '--port', '0']));
  }

  /** One replica of a service of docker-compose.yml. */
  launchComposed(service: string, env: Env = {}, args?: readonly string[]): Service {
    return this.track(service, this.spawn(service, env, args));
  }

  /** As `docker compose exec intake consilium ...`. */
  cli(args: readonly string[], env: Env = {}): Promise<Finished> {
    const child = this.spawn('intake', env, args);
    child.stdin.end();
    return finished(child);
  }

  /** `consilium migrate --grant`, as the owner. */
  migrate(): Promise<void> {
    return this.runToEnd('migrate');
  }

  produce(topic: string, lines: readonly string[], ...flags: string[]): Promise<void> {
    return produce(`${this.name}.${topic}`, lines, ...flags);
  }

  consume(topic: string): Promise<Consumed[]> {
    return consume(`${this.name}.${topic}`);
  }

  /** The data of what `prediction.fused` holds for these cases, in their order, once each has some. */
  predictions(caseIds: readonly string[]): Promise<any[]> {
    const find = async () => {
      const published = (await this.consume('prediction.fused')).map(({ value }) => JSON.parse(value!));
      const found = caseIds.map((id) => published.findLast(({ caseId }) => caseId === id));
      return found.every(Boolean) && found;
    };
    return eventually(`the predictions of ${caseIds.slice(0, 5)}`, find, { everyMs: 500 });
  }

  sql(text: string, values?: unknown[]): Promise<any[]> {
    return query(this.superuserUrl, text, values);
  }

  /** Writes a file in the commands' working folder, and returns its name. */
  write(name: string, content: string): string {
    writeFileSync(join(this.dir, name), content);
    return name;
  }

  /** How many predictions the log holds for each case that it has accepted. */
  async predictionsInLog(): Promise<Map<string, number>> {
    const rows = await this.sql(`
      SELECT case_id, count(type)::int AS predictions FROM subjects
      LEFT JOIN events ON events.stream_id = subjects.stream_id AND type = 'prediction.fused' GROUP BY case_id`);
    return new Map(rows.map((row) => [row.case_id, row.predictions]));
  }

  /** The model calls whose answers are in the log. Any more that an endpoint has seen were made twice. */
  async recordedModelCalls(): Promise<number> {
    const payloads = await storedPayloads((sql) => this.sql(sql));
    return payloads.filter(({ text }) => JSON.parse(text).request?.kind === 'chat').length;
  }

  async stopServices(signal: NodeJS.Signals = 'SIGTERM'): Promise<void> {
    await Promise.all(this.services.splice(0).map((service) => service.stop(signal)));
  }

  async close(): Promise<void> {
    await this.stopServices('SIGKILL');
    await deleteTopics(this.name);
    await query(servers.databaseUrl, `DROP DATABASE IF EXISTS ${this.name} WITH (FORCE)`);
    await query(servers.databaseUrl, `DROP ROLE IF EXISTS ${this.name}, ${this.name}_service`);
    const indices = await (await fetch(`${servers.elasticsearchUrl}/${this.name}*/_alias`)).json();
    for (const index of Object.keys(indices as object)) {
      await fetch(`${servers.elasticsearchUrl}/${index}`, { method: 'DELETE' });
    }
    rmSync(this.dir, { recursive: true, force: true });
  }

  private async setUp(): Promise<void> {
    await this.runToEnd('secrets');
    // What the postgres image does on its first start.
    const { POSTGRES_USER, POSTGRES_DB, POSTGRES_PASSWORD_FILE, SERVICE_PASSWORD_FILE } =
      composeService('postgres').environment;
    const [owner, database] = [this.localize(POSTGRES_USER!), this.localize(POSTGRES_DB!)];
    const password = this.readSecret(POSTGRES_PASSWORD_FILE!);
    await query(servers.databaseUrl, `CREATE ROLE ${owner} LOGIN SUPERUSER PASSWORD '${password}'`);
    await query(servers.databaseUrl, `CREATE DATABASE ${database} OWNER ${owner}`);
    const url = Object.assign(new URL(servers.databaseUrl), { username: owner, password, pathname: database }).href;
    const script = join(projectRoot, 'infra/compose/service-role.sql');
    await promisify(execFile)(join(await postgresFolder(), 'psql'), ['-v', 'ON_ERROR_STOP=1', '-f', script, url], {
      env: { ...process.env, SERVICE_PASSWORD_FILE: this.localize(SERVICE_PASSWORD_FILE!) },
    });
    await this.migrate();
  }

  private async runToEnd(service: string): Promise<void> {
    const { status, stderr } = await finished(this.spawn(service));
    if (status !== 0) throw new Error(`${service} failed: ${stderr}`);
  }

  private spawn(service: string, env: Env = {}, args?: readonly string[]): ChildProcessWithoutNullStreams {
    const { entrypoint = ['node', 'bin/consilium.js'], command, environment } = composeService(service);
    const composed = Object.entries(environment).map(([name, value]) => [name, this.localize(value)]);
    const program = [join(projectRoot, entrypoint[1]!), ...(args ?? command.map((word) => this.localize(word)))];
    return spawn(process.execPath, program, {
      cwd: this.dir,
      env: {
        ...cleanEnvironment(),
        ...Object.fromEntries(composed),
        CONSILIUM_KAFKA_TOPIC_PREFIX: this.name,
        CONSILIUM_ELASTICSEARCH_INDEX_PREFIX: this.name,
        CONSILIUM_KAFKA_PARTITIONS: '2',
        ...this.extraEnv,
        ...env,
      },
    });
  }

  /** What a value of docker-compose.yml is outside Docker. */
  private localize(value: string): string {
    if (/^\/(data|keys|secrets|tmp)\b/.test(value)) return join(this.dir, value);
    const local: Env = {
      'postgres:5432/consilium': `${new URL(servers.databaseUrl).host}/${this.name}`,
      consilium: this.name,
      consilium_service: `${this.name}_service`,
      'kafka:19092': servers.kafkaBrokers,
      'http://elasticsearch:9200': servers.elasticsearchUrl,
      '0.0.0.0': '127.0.0.1',
      '8080': '0',
      '8000': '0',
    };
    return local[value] ?? value;
  }

  private readSecret(path: string): string {
    return readFileSync(this.localize(path), 'utf8');
  }

  private track(name: string, child: ChildProcessWithoutNullStreams): Service {
    const service = new Service(name, child);
    this.services.push(service);
    return service;
  }
}
