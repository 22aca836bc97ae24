import { spawn, type ChildProcessWithoutNullStreams } from 'node:child_process';
import { chmodSync, cpSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { cleanEnvironment, scratchFolder } from '#test/data-folder';
import { projectRoot } from '#test/project-root';
import { isRoot } from '../../infra/stack/host';

export interface Surroundings {
  /** A Secret or ConfigMap of the namespace. */
  get(resource: 'secrets' | 'configmaps', name: string): Promise<any>;
  /** The folder that stands for each volume claim. */
  readonly claims: Readonly<Record<string, string>>;
  /** What takes the place of an address or a port. */
  readonly replacements: Readonly<Record<string, string>>;
}

/**
 * Starts a pod's container as a process, with its arguments, variables and volumes, in a new folder that stands for its
 * file system. Like the container it has no capabilities, so that a read-only mount is read-only to root too.
 */
export async function startAsProcess(pod: any, around: Surroundings): Promise<ChildProcessWithoutNullStreams> {
  const root = scratchFolder();
  const [{ args, env, volumeMounts }] = pod.containers;
  const isMounted = (value: string) => volumeMounts.some(({ mountPath }) => `${value}/`.startsWith(`${mountPath}/`));
  const localize = (value: string) => (isMounted(value) ? join(root, value) : (around.replacements[value] ?? value));

  for (const { name, mountPath, readOnly } of volumeMounts) {
    const folder = join(root, mountPath);
    const volume = pod.volumes.find((each) => each.name === name);
    mkdirSync(folder, { recursive: true });
    const claim = volume.persistentVolumeClaim?.claimName;
    if (claim) cpSync(around.claims[claim]!, folder, { recursive: true });
    for (const [file, content] of await filesOf(volume, around)) {
      writeFileSync(join(folder, file), volume.configMap ? content.replace(/(?<=: )\/\S+/g, localize) : content);
    }
    // Only root could clear such a folder up again.
    if (readOnly && isRoot) chmodSync(folder, 0o555);
  }

  const command = [process.execPath, join(projectRoot, 'bin/consilium.js'), ...args.map(localize)];
  const [program, ...rest] = isRoot ? ['setpriv', '--bounding-set=-all', ...command] : command;
  const variables = Object.fromEntries(env.map(({ name, value }) => [name, localize(value)]));
  return spawn(program, rest, { cwd: root, env: { ...cleanEnvironment(), TMPDIR: localize('/tmp'), ...variables } });
}

async function filesOf({ configMap, secret, projected }: any, around: Surroundings): Promise<[string, string][]> {
  const secretFiles = async (name: string) =>
    Object.entries<string>((await around.get('secrets', name)).data).map(([key, value]): [string, string] => [
      key,
      Buffer.from(value, 'base64').toString(),
    ]);
  if (configMap) return Object.entries((await around.get('configmaps', configMap.name)).data);
  if (secret) return secretFiles(secret.secretName);
  const sources = (projected?.sources ?? []).map(async ({ secret: { name, items } }) => {
    const files = new Map(await secretFiles(name));
    return items.map(({ key, path }) => [path, files.get(key)]);
  });
  return (await Promise.all(sources)).flat();
}
