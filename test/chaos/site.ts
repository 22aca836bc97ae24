import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { WITHOUT_ENCODER } from '#test/cli';
import { scratchFolder } from '#test/data-folder';
import { startReceiver } from '#test/outlet-peers';
import { bundleNamed } from '#test/renamed-bundle';
import { startScriptedModel, type ScriptedEndpoint } from '#test/scripted-model';
import { servers } from '#test/stack';
import { Deployment } from '#test/stack-deployment';
import { freezableLink, type FreezableLink } from '#test/stack-link';
import type { Service } from '#test/stack-service';

export const ROLES = {
  front: ['gateway', 'intake', 'mllp', 'webhook'],
  stages: ['evidence', 'routing', 'consultation', 'consensus', 'fusion'],
};
export type Role = keyof typeof ROLES;

/** How long a silent peer is waited for. A freeze must outlast it to be more than a delay. */
export const PATIENCE_SECONDS = 6;

/** The place of one process, which others take in turn. None of them keeps anything on its disk. */
export class Replica {
  service!: Service;

  constructor(
    readonly name: string,
    readonly role: Role,
    /** To PostgreSQL. */
    readonly link: FreezableLink,
    public bundle: string,
    private readonly deployment: Deployment,
  ) {}

  /** Puts a new process in this place. One that ends as it starts fails a check, but is replaced so that the run goes on. */
  async start(until: 'listening' | 'ready', attempts = 3): Promise<void> {
    const service = this.launch();
    try {
      this.service = await service[until]();
    } catch (error) {
      if (attempts === 1 || !service.hasCrashed) throw error;
      await this.start(until, attempts - 1);
    }
  }

  private launch(): Service {
    const { deployment, name, link, role } = this;
    return deployment.launch(ROLES[role], {
      CONSILIUM_DATABASE_URL_FILE: join(deployment.dir, deployment.write(`${name}.url`, link.url)),
      CONSILIUM_DATA_DIR: scratchFolder(),
      CONSILIUM_BUNDLE: this.bundle,
    });
  }
}

/** An installation under test, with the systems around it, and a link to each that can be frozen. */
export class Site {
  readonly replicas: Replica[] = [];
  readonly bundles = { old: bundleNamed('old'), new: bundleNamed('new') };
  /** When the change of bundle began, and when the last process with the old one had gone. */
  readonly roll = { from: Infinity, until: Infinity };
  private rolled = 0;

  private constructor(
    readonly deployment: Deployment,
    readonly model: ScriptedEndpoint,
    readonly receiver: Awaited<ReturnType<typeof startReceiver>>,
    readonly links: Record<'the model' | 'the webhook' | 'Elasticsearch', FreezableLink>,
  ) {}

  static async create(roles: readonly Role[]): Promise<Site> {
    const [model, receiver] = [await startScriptedModel({ delayMs: 50, keepCalls: false }), await startReceiver()];
    const links = {
      'the model': await freezableLink(model.url),
      'the webhook': await freezableLink(receiver.url),
      Elasticsearch: await freezableLink(servers.elasticsearchUrl),
    };
    const deployment = await Deployment.create({
      ...WITHOUT_ENCODER,
      ...model.env,
      CONSILIUM_LLM_URL: links['the model'].url,
      CONSILIUM_LLM_CONCURRENCY: '32',
      CONSILIUM_WEBHOOK_URL: links['the webhook'].url,
      CONSILIUM_WEBHOOK_SECRET: receiver.secret,
      CONSILIUM_ELASTICSEARCH_URL: links.Elasticsearch.url,
      CONSILIUM_MLLP_PORT: '0',
      // Two doctors are the fewest whose answers can cross.
      CONSILIUM_MORTALITY_SEATS: '2',
      CONSILIUM_MORTALITY_MAX_ROUND: '0',
      CONSILIUM_KAFKA_SESSION_TIMEOUT_SECONDS: String(PATIENCE_SECONDS),
      CONSILIUM_DATABASE_SILENCE_SECONDS: String(PATIENCE_SECONDS),
      CONSILIUM_OUTLETS_TIMEOUT_SECONDS: String(PATIENCE_SECONDS),
    });
    const site = new Site(deployment, model, receiver, links);
    for (const [index, role] of roles.entries()) {
      const link = await freezableLink(deployment.serviceUrl);
      site.replicas.push(new Replica(`${role}-${index + 1}`, role, link, site.bundles.old, deployment));
    }
    return site;
  }

  async start(): Promise<void> {
    await Promise.all(this.replicas.map((replica) => replica.start('ready')));
  }

  /** As a load balancer with no health check would choose. */
  anyFront(): Service {
    const fronts = this.replicas.filter(({ role }) => role === 'front');
    return fronts[Math.floor(Math.random() * fronts.length)]!.service;
  }

  async request(path: string, body?: object): Promise<{ status: number; body: any }> {
    const post = body && { method: 'POST', body: JSON.stringify(body) };
    const response = await fetch(this.anyFront().url + path, {
      headers: { 'content-type': 'application/json' },
      ...post,
    });
    return { status: response.status, body: await response.json() };
  }

  /** The new process is ready before the old one is told to leave. Resolves with the old one's exit status. */
  async changeBundleOf(replica: Replica): Promise<number | null> {
    this.roll.from = Math.min(this.roll.from, Date.now());
    replica.bundle = this.bundles.new;
    const leaving = replica.service;
    await replica.start('ready');
    const status = await leaving.stop();
    if (++this.rolled === this.replicas.length) {
      this.roll.until = Date.now();
      // From now on only the database has it.
      rmSync(this.bundles.old, { recursive: true });
    }
    return status;
  }

  async close(): Promise<void> {
    await this.deployment.close();
    for (const link of [...Object.values(this.links), ...this.replicas.map(({ link }) => link)]) link.close();
    this.receiver.stop();
    await this.model.stop();
  }
}
