import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { isListening, run } from './host';
import { javaHome, kafkaClasspath } from './programs';
import { QUICK_JVM, Server, type Launch, type StackConfig } from './server';

type Properties = Record<string, string | number | boolean>;

const USER = 'consilium';
/** Has only the rights that access rules give it. */
const RESTRICTED_USER = 'restricted';
const SECURITY = 'org.apache.kafka.common.security';

/** The command line that runs one of Kafka's main classes, such as the console producer. */
export async function kafkaCommand(mainClass: string, ...jvmFlags: string[]): Promise<[string, ...string[]]> {
  const java = join(await javaHome(), 'bin', 'java');
  const logging = ['defaultLogLevel=warn', 'showDateTime=true', 'dateTimeFormat=HH:mm:ss'];
  const flags = [...QUICK_JVM, '-XX:+UseSerialGC', ...logging.map((flag) => `-Dorg.slf4j.simpleLogger.${flag}`)];
  return [java, ...flags, ...jvmFlags, '-cp', await kafkaClasspath(), mainClass];
}

/** A plain broker of the stack's cluster. */
export class KafkaBroker extends Server {
  constructor(
    folder: string,
    config: StackConfig,
    readonly nodeId: number,
    private readonly port: number,
  ) {
    super(folder, config);
  }

  get brokers(): string {
    return `127.0.0.1:${this.port}`;
  }

  protected async prepare(): Promise<Launch> {
    const file = join(this.folder, 'server.properties');
    const lines = Object.entries(this.properties()).map(([key, value]) => `${key}=${value}\n`);
    mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    writeFileSync(file, lines.join(''));
    if (!existsSync(join(this.folder, 'data', 'meta.properties'))) await this.format(file);
    const [program, ...args] = await kafkaCommand('kafka.Kafka', '-Xms256m', '-Xmx512m');
    return { program, args: [...args, file] };
  }

  protected answers(): Promise<boolean> {
    return isListening(this.port);
  }

  protected async format(file: string, ...flags: string[]): Promise<void> {
    const [java, ...args] = await kafkaCommand('kafka.tools.StorageTool');
    // Every node of a stack must arrive at the same id.
    const cluster = createHash('sha256').update(this.config.password).digest().subarray(0, 16).toString('base64url');
    await run(java, [...args, 'format', `--config=${file}`, `--cluster-id=${cluster}`, ...flags]);
  }

  protected properties(): Properties {
    const copies = Math.min(3, 1 + (this.config.moreBrokers?.length ?? 0));
    return {
      'process.roles': 'broker',
      'node.id': this.nodeId,
      'log.dirs': join(this.folder, 'data'),
      listeners: `PLAINTEXT://${this.brokers}`,
      'controller.listener.names': 'CONTROLLER',
      'controller.quorum.voters': `1@127.0.0.1:${this.config.ports.kafkaController}`,
      'listener.security.protocol.map': 'PLAINTEXT:PLAINTEXT,SASL_SSL:SASL_SSL,CONTROLLER:PLAINTEXT',
      'auto.create.topics.enable': false,
      'authorizer.class.name': 'org.apache.kafka.metadata.authorizer.StandardAuthorizer',
      'super.users': `User:ANONYMOUS;User:${USER}`,
      'min.insync.replicas': Math.max(1, copies - 1),
      // With the default of 3, a single broker never gets a group coordinator.
      'offsets.topic.replication.factor': copies,
      // In a cluster, each broker coordinates some of the groups.
      'offsets.topic.num.partitions': copies,
      'transaction.state.log.replication.factor': 1,
      'transaction.state.log.min.isr': 1,
      'group.initial.rebalance.delay.ms': 0,
      'log.index.size.max.bytes': 262_144,
      'log.cleaner.dedupe.buffer.size': 4_194_304,
      'num.io.threads': 2,
      'num.network.threads': 1,
    };
  }
}

/** The first broker, which is also the controller. It has a second listener with TLS and SASL, to try those on. */
export class Kafka extends KafkaBroker {
  constructor(folder: string, config: StackConfig) {
    super(folder, config, 1, config.ports.kafka);
  }

  get secure(): { brokers: string; caFile: string; username: string; password: string } {
    const { ports, password } = this.config;
    return { brokers: `127.0.0.1:${ports.kafkaSecure}`, caFile: join(this.folder, 'ca.pem'), username: USER, password };
  }

  /** Its certificate and key, as PKCS #12 under the stack's password. */
  get keystore(): string {
    return join(this.folder, 'keys.p12');
  }

  /** With the mechanism PLAIN. */
  get restricted(): Kafka['secure'] {
    return { ...this.secure, username: RESTRICTED_USER };
  }

  protected override async prepare(): Promise<Launch> {
    const launch = await super.prepare();
    if (!existsSync(this.secure.caFile)) await this.makeCertificate();
    return launch;
  }

  protected override async answers(): Promise<boolean> {
    return (await super.answers()) && isListening(this.config.ports.kafkaSecure);
  }

  protected override format(file: string): Promise<void> {
    const users = [256, 512].map(
      (bits) => `--add-scram=SCRAM-SHA-${bits}=[name=${USER},password=${this.config.password}]`,
    );
    return super.format(file, ...users);
  }

  protected override properties(): Properties {
    const { ports, password } = this.config;
    const listeners = `PLAINTEXT://${this.brokers},SASL_SSL://${this.secure.brokers}`;
    return {
      ...super.properties(),
      'process.roles': 'broker,controller',
      listeners: `${listeners},CONTROLLER://127.0.0.1:${ports.kafkaController}`,
      'advertised.listeners': listeners,
      'sasl.enabled.mechanisms': 'PLAIN,SCRAM-SHA-256,SCRAM-SHA-512',
      'listener.name.sasl_ssl.plain.sasl.jaas.config': `${SECURITY}.plain.PlainLoginModule required user_${USER}="${password}" user_${RESTRICTED_USER}="${password}";`,
      'listener.name.sasl_ssl.scram-sha-256.sasl.jaas.config': `${SECURITY}.scram.ScramLoginModule required;`,
      'listener.name.sasl_ssl.scram-sha-512.sasl.jaas.config': `${SECURITY}.scram.ScramLoginModule required;`,
      'ssl.keystore.type': 'PKCS12',
      'ssl.keystore.location': this.keystore,
      'ssl.keystore.password': password,
    };
  }

  private async makeCertificate(): Promise<void> {
    const keytool = join(await javaHome(), 'bin', 'keytool');
    const store = ['-alias', 'kafka', '-keystore', this.keystore, '-storepass', this.config.password];
    const subject = ['-dname', 'CN=localhost', '-ext', 'SAN=ip:127.0.0.1,dns:localhost', '-validity', '3650'];
    if (!existsSync(this.keystore)) {
      await run(keytool, ['-genkeypair', '-keyalg', 'EC', ...store, ...subject]);
    }
    await run(keytool, ['-exportcert', '-rfc', '-file', this.secure.caFile, ...store]);
  }
}
