import { mkdir, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { EXPERT_NAMES, modelFile, TREES_FILE } from '../inference/expert-models';
import { FIGURES_FILE } from '../training/figures';
import { CARD_FILE } from '../training/model-card';
import { LAYOUT_FILE, MANIFEST_FILE } from './manifest';
import { SPLIT_FILE } from './split';

const FIXED_NAMES = [MANIFEST_FILE, LAYOUT_FILE, TREES_FILE, SPLIT_FILE, FIGURES_FILE, CARD_FILE];

/** Whether training writes a file of this name. Nothing else is ever replaced. */
export function isBundleFile(name: string): boolean {
  return [...FIXED_NAMES, ...EXPERT_NAMES.map(modelFile)].includes(name) || /^head-[0-9a-f]+\.onnx$/.test(name);
}

/** Replaces any bundle in `to`. The manifest goes first and comes last, so a copy cut short is no bundle. */
export async function copyBundle(from: string, to: string): Promise<void> {
  const filesIn = async (folder: string): Promise<string[]> =>
    (await readdir(folder)).filter((name) => isBundleFile(name) && name !== MANIFEST_FILE);
  await mkdir(to, { recursive: true });
  for (const name of [MANIFEST_FILE, ...(await filesIn(to))]) await rm(join(to, name), { force: true });
  // Not `copyFile`, which would carry over the read-only mode of an installed bundle.
  for (const name of [...(await filesIn(from)), MANIFEST_FILE])
    await writeFile(join(to, name), await readFile(join(from, name)));
}
