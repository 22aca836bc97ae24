import { copyFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { handToServerUser, unprivileged } from './host';
import { elasticsearchHome, javaHome } from './programs';
import { QUICK_JVM, Server, type Launch } from './server';

export class Elasticsearch extends Server {
  get url(): string {
    return `http://127.0.0.1:${this.config.ports.elasticsearch}`;
  }

  protected async prepare(): Promise<Launch> {
    const home = await elasticsearchHome();
    const [config, temporary] = [join(this.folder, 'config'), join(this.folder, 'tmp')];
    for (const folder of [config, temporary, join(this.folder, 'logs')]) mkdirSync(folder, { recursive: true });
    copyFileSync(join(home, 'config', 'log4j2.properties'), join(config, 'log4j2.properties'));
    const jvm = [
      ...QUICK_JVM,
      '-Xms512m',
      '-Xmx512m',
      '-XX:+UseG1GC',
      '-XX:-AlwaysPreTouch',
      `-Djava.io.tmpdir=${temporary}`,
    ];
    writeFileSync(join(config, 'jvm.options'), jvm.join('\n'));
    writeFileSync(join(config, 'elasticsearch.yml'), stringify(this.settings()));
    handToServerUser(this.folder);
    const env = { PATH: process.env.PATH, ES_JAVA_HOME: await javaHome(), ES_PATH_CONF: config, ES_TMPDIR: temporary };
    return {
      program: join(home, 'bin', 'elasticsearch'),
      args: [`-Epath.data=${join(this.folder, 'data')}`, `-Epath.logs=${join(this.folder, 'logs')}`],
      options: { env, ...unprivileged },
    };
  }

  protected async answers(): Promise<boolean> {
    const health = `${this.url}/_cluster/health?wait_for_status=yellow&timeout=5s`;
    return (await fetch(health, { signal: AbortSignal.timeout(10_000) })).ok;
  }

  private settings(): Record<string, unknown> {
    return {
      'discovery.type': 'single-node',
      'network.host': '127.0.0.1',
      'http.port': this.config.ports.elasticsearch,
      'transport.port': this.config.ports.elasticsearchNodes,
      'xpack.security.enabled': false,
      'cluster.routing.allocation.disk.threshold_enabled': false,
    };
  }
}
