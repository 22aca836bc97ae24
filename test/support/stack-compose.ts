import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { projectRoot } from './project-root';

export interface ComposeService {
  readonly entrypoint?: readonly string[];
  readonly command: readonly string[];
  readonly environment: Readonly<Record<string, string>>;
}

const definitions = parse(readFileSync(join(projectRoot, 'docker-compose.yml'), 'utf8'), { merge: true }).services;

/** A service of docker-compose.yml, as it is where the user has set no variable. */
export function composeService(name: string): ComposeService {
  const { entrypoint, command, environment = {} } = definitions[name];
  const interpolated = Object.entries<string>(environment).map(([key, value]) => [
    key,
    value.replace(/\$\{\w+:-(.*?)\}/g, '$1'),
  ]);
  return { entrypoint, command, environment: Object.fromEntries(interpolated) };
}

export const MORTALITY_STAGES = ['intake', 'evidence', 'routing', 'consultation', 'consensus', 'fusion'];
