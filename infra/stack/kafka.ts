import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { isListening, run } from './host';
import { javaHome, kafkaClasspath } from './programs';
import { QUICK_JVM, Server, type Launch } from './server';

const USER = 'consilium';
const SECURITY = 'org.apache.kafka.common.security';

/** The command line that runs one of Kafka's main classes, such as the console producer. */
export async function kafkaCommand(mainClass: string, ...jvmFlags: string[]): Promise<[string, ...string[]]> {
  const java = join(await javaHome(), 'bin', 'java');
  const logging = ['defaultLogLevel=warn', 'showDateTime=true', 'dateTimeFormat=HH:mm:ss'];
  const flags = [...QUICK_JVM, '-XX:+UseSerialGC', ...logging.map((flag) => `-Dorg.slf4j.simpleLogger.${flag}`)];
  return [java, ...flags, ...jvmFlags, '-cp', await kafkaClasspath(), mainClass];
}

/** One KRaft node. Beside its plain listener it has one with TLS and SASL, to try those settings on. */
export class Kafka extends Server {
  get brokers(): string {
    return `127.0.0.1:${this.config.ports.kafka}`;
  }

  get secure(): { brokers: string; caFile: string; username: string; password: string } {
    const { ports, password } = this.config;
    return { brokers: `127.0.0.1:${ports.kafkaSecure}`, caFile: join(this.folder, 'ca.pem'), username: USER, password };
  }

  protected async prepare(): Promise<Launch> {
    const properties = join(this.folder, 'server.properties');
    mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    writeFileSync(properties, this.properties());
    if (!existsSync(this.secure.caFile)) await this.makeCertificate();
    if (!existsSync(join(this.folder, 'data', 'meta.properties'))) await this.format(properties);
    const [program, ...args] = await kafkaCommand('kafka.Kafka', '-Xms256m', '-Xmx512m');
    return { program, args: [...args, properties] };
  }

  protected async answers(): Promise<boolean> {
    return (await isListening(this.config.ports.kafka)) && isListening(this.config.ports.kafkaSecure);
  }

  private async format(properties: string): Promise<void> {
    const [java, ...args] = await kafkaCommand('kafka.tools.StorageTool');
    const users = [256, 512].map(
      (bits) => `--add-scram=SCRAM-SHA-${bits}=[name=${USER},password=${this.config.password}]`,
    );
    const cluster = `--cluster-id=${randomBytes(16).toString('base64url')}`;
    await run(java, [...args, 'format', `--config=${properties}`, cluster, ...users]);
  }

  private async makeCertificate(): Promise<void> {
    const keytool = join(await javaHome(), 'bin', 'keytool');
    const store = ['-alias', 'kafka', '-keystore', join(this.folder, 'keys.p12'), '-storepass', this.config.password];
    const subject = ['-dname', 'CN=localhost', '-ext', 'SAN=ip:127.0.0.1,dns:localhost', '-validity', '3650'];
    if (!existsSync(join(this.folder, 'keys.p12'))) {
      await run(keytool, ['-genkeypair', '-keyalg', 'EC', ...store, ...subject]);
    }
    await run(keytool, ['-exportcert', '-rfc', '-file', this.secure.caFile, ...store]);
  }

  private properties(): string {
    const { ports, password } = this.config;
    const listeners = `PLAINTEXT://${this.brokers},SASL_SSL://${this.secure.brokers}`;
    return Object.entries({
      'process.roles': 'broker,controller',
      'node.id': 1,
      'log.dirs': join(this.folder, 'data'),
      listeners: `${listeners},CONTROLLER://127.0.0.1:${ports.kafkaController}`,
      'advertised.listeners': listeners,
      'controller.listener.names': 'CONTROLLER',
      'controller.quorum.voters': `1@127.0.0.1:${ports.kafkaController}`,
      'listener.security.protocol.map': 'PLAINTEXT:PLAINTEXT,SASL_SSL:SASL_SSL,CONTROLLER:PLAINTEXT',
      'sasl.enabled.mechanisms': 'PLAIN,SCRAM-SHA-256,SCRAM-SHA-512',
      'listener.name.sasl_ssl.plain.sasl.jaas.config': `${SECURITY}.plain.PlainLoginModule required user_${USER}="${password}";`,
      'listener.name.sasl_ssl.scram-sha-256.sasl.jaas.config': `${SECURITY}.scram.ScramLoginModule required;`,
      'listener.name.sasl_ssl.scram-sha-512.sasl.jaas.config': `${SECURITY}.scram.ScramLoginModule required;`,
      'ssl.keystore.type': 'PKCS12',
      'ssl.keystore.location': join(this.folder, 'keys.p12'),
      'ssl.keystore.password': password,
      'auto.create.topics.enable': false,
      // With the default of 3, a single broker never gets a group coordinator.
      'offsets.topic.replication.factor': 1,
      'offsets.topic.num.partitions': 1,
      'transaction.state.log.replication.factor': 1,
      'transaction.state.log.min.isr': 1,
      'group.initial.rebalance.delay.ms': 0,
      'log.index.size.max.bytes': 262_144,
      'log.cleaner.dedupe.buffer.size': 4_194_304,
      'num.io.threads': 2,
      'num.network.threads': 1,
    })
      .map(([key, value]) => `${key}=${value}\n`)
      .join('');
  }
}
