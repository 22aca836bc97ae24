import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from 'pg';
import { handToServerUser, run, unprivileged } from './host';
import { postgresFolder } from './programs';
import { Server, type Launch } from './server';

export class Postgres extends Server {
  /** "Fast shutdown". SIGTERM would wait for every client to leave. */
  protected override readonly stopSignal = 'SIGINT';

  get url(): string {
    return `postgres://postgres:${this.config.password}@127.0.0.1:${this.config.ports.postgres}/postgres`;
  }

  protected async prepare(): Promise<Launch> {
    const bin = await postgresFolder();
    const data = join(this.folder, 'data');
    if (!existsSync(join(data, 'PG_VERSION'))) await this.initialize(bin, data);
    const settings = [
      `port=${this.config.ports.postgres}`,
      'listen_addresses=127.0.0.1',
      'unix_socket_directories=',
      'max_connections=300',
    ];
    return {
      program: join(bin, 'postgres'),
      args: ['-D', data, ...settings.flatMap((setting) => ['-c', setting])],
      options: unprivileged,
    };
  }

  private async initialize(bin: string, data: string): Promise<void> {
    const passwordFile = join(this.folder, 'password');
    handToServerUser(this.folder);
    writeFileSync(passwordFile, this.config.password, { mode: 0o600 });
    handToServerUser(this.folder);
    const args = ['-D', data, '-U', 'postgres', '-E', 'UTF8', '--no-locale', '--no-sync', '--auth=scram-sha-256'];
    await run(join(bin, 'initdb'), [...args, `--pwfile=${passwordFile}`], { cwd: this.folder, ...unprivileged });
    rmSync(passwordFile);
  }

  protected async answers(): Promise<boolean> {
    const client = new Client({ connectionString: this.url, connectionTimeoutMillis: 5000 });
    await client.connect();
    await client.end();
    return true;
  }
}
