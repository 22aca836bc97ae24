import { generateKeyPairSync } from 'node:crypto';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { request } from 'node:https';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { freePort, isListening } from './host';
import { etcd, kubeApiServer } from './programs';
import { Server, type Launch, type StackConfig } from './server';

class Etcd extends Server {
  constructor(
    folder: string,
    config: StackConfig,
    private readonly port: number,
    private readonly peerPort: number,
  ) {
    super(folder, config);
  }

  get url(): string {
    return `http://127.0.0.1:${this.port}`;
  }

  protected async prepare(): Promise<Launch> {
    mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    const peer = `http://127.0.0.1:${this.peerPort}`;
    const flags = {
      'data-dir': this.folder,
      'listen-client-urls': this.url,
      'advertise-client-urls': this.url,
      'listen-peer-urls': peer,
      'initial-advertise-peer-urls': peer,
      'initial-cluster': `default=${peer}`,
    };
    return { program: await etcd(), args: asFlags(flags) };
  }

  protected answers(): Promise<boolean> {
    return isListening(this.port);
  }
}

/** A real Kubernetes API server on loopback. It has no node and no controller, so it admits pods, and runs none. */
export class ApiServer extends Server {
  private constructor(
    folder: string,
    config: StackConfig,
    private readonly port: number,
    private readonly store: Etcd,
  ) {
    super(folder, config);
  }

  static async in(folder: string, config: StackConfig): Promise<ApiServer> {
    const ports: number[] = [];
    while (ports.length < 3) ports.push(await freePort(ports));
    const [api, client, peer] = ports as [number, number, number];
    return new ApiServer(join(folder, 'api-server'), config, api, new Etcd(join(folder, 'etcd'), config, client, peer));
  }

  get kubeconfig(): string {
    return join(this.folder, 'kubeconfig');
  }

  override async start(): Promise<void> {
    await this.store.start();
    await super.start();
  }

  override async stop(): Promise<void> {
    await super.stop('SIGKILL');
    await this.store.stop('SIGKILL');
  }

  /** As the cluster's administrator. A refusal is thrown, in the server's words. */
  call<Answer>(method: string, path: string, body?: object): Promise<Answer> {
    const type = method === 'PATCH' ? 'application/merge-patch+json' : 'application/json';
    const headers = { authorization: `Bearer ${this.config.password}`, 'content-type': type };
    return new Promise((resolve, reject) => {
      const options = { host: '127.0.0.1', port: this.port, ca: readFileSync(this.certificate), method, path, headers };
      const sent = request(options, (response) => {
        const isJson = response.headers['content-type'] === 'application/json';
        const read = (answer: string): void =>
          Number(response.statusCode) < 300
            ? resolve((isJson ? JSON.parse(answer) : answer) as Answer)
            : reject(new Error(`${method} ${path}: ${answer}`));
        text(response).then(read, reject);
      });
      sent.on('error', reject).end(body && JSON.stringify(body));
    });
  }

  protected async prepare(): Promise<Launch> {
    mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    const write = (name: string, content: string | Buffer): string => {
      writeFileSync(join(this.folder, name), content);
      return join(this.folder, name);
    };
    const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
    const accountKey = write('accounts.pem', privateKey.export({ type: 'pkcs1', format: 'pem' }));
    const cluster = { server: `https://127.0.0.1:${this.port}`, 'certificate-authority': this.certificate };
    const kubeconfig = {
      apiVersion: 'v1',
      kind: 'Config',
      clusters: [{ name: 'stack', cluster }],
      users: [{ name: 'stack', user: { token: this.config.password } }],
      contexts: [{ name: 'stack', context: { cluster: 'stack', user: 'stack' } }],
      'current-context': 'stack',
    };
    writeFileSync(this.kubeconfig, JSON.stringify(kubeconfig), { mode: 0o600 });
    const flags = {
      'etcd-servers': this.store.url,
      'bind-address': '127.0.0.1',
      'advertise-address': '127.0.0.1',
      'secure-port': this.port,
      'cert-dir': this.folder,
      'endpoint-reconciler-type': 'none',
      'service-cluster-ip-range': '10.0.0.0/24',
      'token-auth-file': write('tokens.csv', `${this.config.password},admin,admin,system:masters\n`),
      'authorization-mode': 'RBAC',
      'service-account-issuer': cluster.server,
      'service-account-key-file': accountKey,
      'service-account-signing-key-file': accountKey,
      // No controller is there to make a namespace's default account.
      'disable-admission-plugins': 'ServiceAccount',
    };
    return { program: await kubeApiServer(), args: asFlags(flags) };
  }

  protected async answers(): Promise<boolean> {
    return (await this.call('GET', '/readyz')) === 'ok';
  }

  private get certificate(): string {
    return join(this.folder, 'apiserver.crt');
  }
}

function asFlags(flags: Record<string, string | number>): string[] {
  return Object.entries(flags).map(([name, value]) => `--${name}=${value}`);
}
