import { existsSync } from 'node:fs';
import { mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { decodeText, messageOf, parseJson, sha256, UsageError } from '#engine';
import type { Split } from '#experts';
import { packageFile, type Host } from '#platform';
import { fittedSchema, type Approach, type Fitted } from '../rules';

const MANIFEST_FILE = 'baseline.json';
const NETWORK_FILE = 'network.onnx';

/** Where `train --out` puts a baseline and `--bundle` finds it. `root` may hold a bundle and other baselines too. */
export const folderIn = (root: string, approach: Approach): string => join(root, 'baselines', approach);

export function configuredFolder({ settings }: Pick<Host, 'settings'>, approach: Approach): string {
  if (settings.bundle !== undefined && !existsSync(settings.bundle))
    throw new UsageError(`there is no folder ${settings.bundle}`);
  return folderIn(settings.bundle ?? packageFile('assets'), approach);
}

export const holdsFitted = (folder: string): boolean => existsSync(join(folder, MANIFEST_FILE));

function read(path: string): Promise<Buffer> {
  return readFile(path).catch((error: unknown) => {
    throw new UsageError(`cannot read ${path}: ${messageOf(error)}`);
  });
}

/** Undefined where that baseline was not trained. */
export async function readFitted(folder: string, approach: Approach): Promise<Fitted | undefined> {
  if (!holdsFitted(folder)) return undefined;
  const path = join(folder, MANIFEST_FILE);
  const schema = fittedSchema.extend({ approach: z.literal(approach) });
  const { data, error } = schema.safeParse(parseJson(decodeText(await read(path))));
  if (data) return data;
  const [issue] = error.issues;
  throw new UsageError(`${path} is damaged at ${issue?.path.join('.') || 'its top level'}: ${issue?.message}`);
}

export async function readWeights(folder: string, digest: string): Promise<string> {
  const path = join(folder, NETWORK_FILE);
  const bytes = await read(path);
  if (sha256(bytes) !== digest) throw new UsageError(`${path} is not the network that ${MANIFEST_FILE} names`);
  return bytes.toString('base64');
}

/** The manifest goes first and comes last, so a write cut short leaves no baseline. */
export async function writeFitted(folder: string, fitted: Fitted, split: Split, network?: Uint8Array): Promise<void> {
  await mkdir(folder, { recursive: true });
  await rm(join(folder, MANIFEST_FILE), { force: true });
  if (network) await writeFile(join(folder, NETWORK_FILE), network);
  await split.write(folder);
  await writeFile(join(folder, MANIFEST_FILE), JSON.stringify(fitted));
}
