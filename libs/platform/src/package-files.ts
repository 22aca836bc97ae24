import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join, parse } from 'node:path';

function findPackageRoot(): string {
  let folder = __dirname;
  while (!existsSync(join(folder, 'package.json')) && dirname(folder) !== folder) folder = dirname(folder);
  return folder;
}

const packageRoot = findPackageRoot();

/** The path of a file that ships with Consilium, wherever it is installed. */
export function packageFile(...parts: string[]): string {
  return join(packageRoot, ...parts);
}

export function readPrompts(workflow: string): Record<string, string> {
  return readPromptsIn(packageFile('prompts', workflow));
}

/** By file name without its ending. Line ends are unified, so that a checkout's do not change the pin. */
export function readPromptsIn(folder: string): Record<string, string> {
  const files = readdirSync(folder, { withFileTypes: true }).filter(
    (file) => file.isFile() && !file.name.startsWith('.'),
  );
  return Object.fromEntries(
    files.map(({ name }) => [parse(name).name, readFileSync(join(folder, name), 'utf8').replaceAll('\r\n', '\n')]),
  );
}
