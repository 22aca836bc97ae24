import { execFile } from 'node:child_process';
import { cpSync, existsSync, mkdtempSync, readdirSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { sha256 } from '#engine';
import { projectRoot } from './project-root';

/** Under jest, the environment removes them once the file's last hook has run. */
function removeAtEnd(folder: string): void {
  const { scratchFolders } = globalThis as { scratchFolders?: string[] };
  if (scratchFolders) scratchFolders.push(folder);
  else process.setMaxListeners(0).on('exit', () => rmSync(folder, { recursive: true, force: true, maxRetries: 3 }));
}

export function scratchFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), 'consilium-test-'));
  removeAtEnd(folder);
  return folder;
}

/** The environment without any setting of the developer's own. */
export function cleanEnvironment(): NodeJS.ProcessEnv {
  return Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith('CONSILIUM_')));
}

/** The folder of an empty log. Creating one takes seconds, so it is made once and copied. */
export async function emptyLog(): Promise<string> {
  const migrations = join(projectRoot, 'libs/event-log/src/migrations');
  const files = readdirSync(migrations, { recursive: true, encoding: 'utf8' }).filter((file) => file.endsWith('.ts'));
  const schema = files.sort().map((file) => readFileSync(join(migrations, file), 'utf8'));
  const template = join(projectRoot, 'dist', `empty-log-${sha256(schema.join()).slice(0, 12)}`);
  if (!existsSync(template)) {
    const draft = mkdtempSync(`${template}-`);
    const env = { ...cleanEnvironment(), CONSILIUM_DATA_DIR: draft };
    await promisify(execFile)(process.execPath, [join(projectRoot, 'bin/consilium.js'), 'migrate'], {
      env,
      cwd: draft,
    });
    if (!existsSync(template)) renameSync(join(draft, 'log'), template);
    rmSync(draft, { recursive: true });
  }
  return template;
}

export async function prepareDataFolder(dataDir: string): Promise<void> {
  cpSync(await emptyLog(), join(dataDir, 'log'), { recursive: true });
}
