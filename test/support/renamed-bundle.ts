import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { scratchFolder } from './data-folder';
import { projectRoot } from './project-root';

/** A copy of a bundle that has an id of its own, and that no replica can find among the shipped ones. */
export function bundleNamed(name: string, from = join(projectRoot, 'assets/bundle')): string {
  const folder = scratchFolder();
  cpSync(from, folder, { recursive: true });
  const manifest = join(folder, 'bundle.json');
  writeFileSync(manifest, JSON.stringify({ ...JSON.parse(readFileSync(manifest, 'utf8')), name }));
  return folder;
}
