import { existsSync, mkdirSync, mkdtempSync, chmodSync, readdirSync, realpathSync, renameSync, rmSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { checkout, isRoot, run, stackHome } from './host';

export const KAFKA_VERSION = '4.1.1';
export const ELASTICSEARCH_VERSION = '9.4.3';
/** Elasticsearch 9 needs it. */
const JAVA_VERSION = 21;

interface Packages {
  readonly conda?: string;
  readonly debian?: string;
}

const programs = join(stackHome, 'programs');

const childrenOf = (folder: string): string[] =>
  existsSync(folder) ? readdirSync(folder).map((name) => join(folder, name)) : [];

/** Every copy of a program: in the given folders, among those installed here, and on the PATH. */
function copiesOf(name: string, folders: readonly string[] = []): string[] {
  const installed = childrenOf(programs).flatMap((root) => [join(root, 'bin'), join(root, 'usr', 'bin')]);
  return [...folders, ...installed, ...(process.env.PATH ?? '').split(delimiter)]
    .map((folder) => join(folder, name))
    .filter((file) => existsSync(file));
}

/** Fills a folder once. It appears whole or not at all, so an interrupted download is simply done again. */
async function unpackOnce(name: string, fill: (folder: string) => Promise<unknown>): Promise<string> {
  const folder = join(programs, name);
  if (existsSync(folder)) return folder;
  console.error(`Downloading ${name}...`);
  mkdirSync(programs, { recursive: true });
  const draft = mkdtempSync(join(stackHome, 'download-'));
  try {
    await fill(draft);
    chmodSync(draft, 0o755);
    if (!existsSync(folder)) renameSync(draft, folder);
  } finally {
    rmSync(draft, { recursive: true, force: true });
  }
  return folder;
}

/** conda-forge comes first, because it changes nothing outside the stack's own folder. */
async function install(name: string, packages: Packages): Promise<void> {
  if (packages.conda && copiesOf('micromamba').length > 0) {
    console.error(`Installing ${packages.conda} from conda-forge...`);
    await run('micromamba', ['create', '-y', '-q', '-p', join(programs, name), '-c', 'conda-forge', packages.conda]);
  } else if (packages.debian && isRoot && copiesOf('apt-get').length > 0) {
    console.error(`Installing ${packages.debian} from Debian...`);
    const env = { ...process.env, DEBIAN_FRONTEND: 'noninteractive' };
    await run('apt-get', ['update']);
    await run('apt-get', ['install', '-y', '--no-install-recommends', packages.debian], { env });
  } else {
    const how = packages.debian ? `on Debian: apt-get install ${packages.debian}` : `conda-forge has ${packages.conda}`;
    throw new Error(`${name} is missing. Install it (${how}), and try again.`);
  }
}

async function findOrInstall(
  name: string,
  packages: Packages,
  find: () => Promise<string | undefined> | string | undefined = () => copiesOf(name)[0],
): Promise<string> {
  const present = await find();
  if (present) return present;
  await install(name, packages);
  const installed = await find();
  if (!installed) throw new Error(`${name} was installed, but cannot be found`);
  return installed;
}

export function javaHome(): Promise<string> {
  return findOrInstall(
    'java',
    { conda: `openjdk=${JAVA_VERSION}`, debian: `openjdk-${JAVA_VERSION}-jdk-headless` },
    async () => {
      const homes = [process.env.JAVA_HOME ?? [], childrenOf('/usr/lib/jvm').reverse()].flat();
      const folders = homes.map((home) => join(home, 'bin'));
      for (const java of copiesOf('java', folders)) {
        const properties = await run(java, ['-XshowSettings:properties', '-version']).catch(() => '');
        const version = Number(/java\.specification\.version = (\d+)/.exec(properties)?.[1]);
        if (version >= JAVA_VERSION) return /java\.home = (.+)/.exec(properties)?.[1];
      }
      return undefined;
    },
  );
}

/** The MLLP client of Python's package `hl7`. */
export function mllpSend(): Promise<string> {
  return findOrInstall('mllp_send', { debian: 'python3-hl7' });
}

export async function postgresFolder(): Promise<string> {
  const find = (): string | undefined => {
    const folders = childrenOf('/usr/lib/postgresql').map((version) => join(version, 'bin'));
    return copiesOf('initdb', folders)[0];
  };
  // On the PATH there may be a link to initdb alone.
  return dirname(realpathSync(await findOrInstall('postgresql', { conda: 'postgresql', debian: 'postgresql' }, find)));
}

async function maven(folder: string, ...args: string[]): Promise<void> {
  const mvn = await findOrInstall('mvn', { debian: 'maven' });
  await run(mvn, ['--batch-mode', '--quiet', `-DoutputDirectory=${folder}`, ...args], { cwd: folder });
}

export async function kafkaClasspath(): Promise<string> {
  const pom = join(checkout, 'infra', 'stack', 'kafka.pom.xml');
  const jars = await unpackOnce(`kafka-${KAFKA_VERSION}`, (folder) =>
    maven(
      folder,
      `--file=${pom}`,
      `-Dkafka.version=${KAFKA_VERSION}`,
      '-DincludeScope=runtime',
      'dependency:copy-dependencies',
    ),
  );
  return join(jars, '*');
}

/** The makers' own minimal distribution: the whole server, without the optional modules. */
export async function elasticsearchHome(): Promise<string> {
  const name = `elasticsearch-${ELASTICSEARCH_VERSION}`;
  const root = await unpackOnce(name, async (folder) => {
    const artifact = `org.elasticsearch.distribution.integ-test-zip:elasticsearch:${ELASTICSEARCH_VERSION}:zip`;
    await maven(folder, `-Dartifact=${artifact}`, 'dependency:copy');
    await run(await findOrInstall('unzip', { debian: 'unzip' }), ['-q', `${name}.zip`], { cwd: folder });
    rmSync(join(folder, `${name}.zip`));
  });
  return join(root, name);
}

/** Holds `prometheus` and `promtool`. Debian's package is only unpacked, because installing it would start a server. */
export async function prometheusFolder(): Promise<string> {
  const present = copiesOf('promtool')[0];
  if (present) return dirname(present);
  const root = await unpackOnce('prometheus', async (folder) => {
    if (isRoot) await run('apt-get', ['update']);
    const listed = await run('apt-cache', ['depends', 'prometheus']);
    await run('apt-get', ['download', 'prometheus', ...(listed.includes('promtool') ? ['promtool'] : [])], {
      cwd: folder,
    });
    for (const archive of childrenOf(folder)) await run('dpkg', ['-x', archive, folder]);
  });
  return join(root, 'usr', 'bin');
}

export function kcat(): Promise<string> {
  return findOrInstall('kcat', { debian: 'kcat' });
}

export function dockerCompose(): Promise<string> {
  return findOrInstall('docker-compose', { conda: 'docker-compose', debian: 'docker-compose' });
}

export function helm(): Promise<string> {
  return findOrInstall('helm', { conda: 'kubernetes-helm' });
}

export function etcd(): Promise<string> {
  return findOrInstall('etcd', { conda: 'etcd' });
}

export function kubeApiServer(): Promise<string> {
  return findOrInstall('kube-apiserver', { conda: 'kubernetes-server' });
}
