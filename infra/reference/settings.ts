import { wholeShape } from '#platform/settings/load';
import type { Shape } from '#platform/settings/shape';
import { workflows } from '#product';
import { code, table } from './table';

interface Described extends Shape {
  readonly description?: string;
  readonly default?: unknown;
  readonly properties?: Readonly<Record<string, Described>>;
}

export interface Setting {
  readonly path: readonly string[];
  readonly shape: Described;
}

const LONGEST_DEFAULT = 60;

/** A group that has a description of its own is one setting. */
export function settingsOf(shape: Described = wholeShape(workflows), path: readonly string[] = []): Setting[] {
  if (!shape.properties || shape.description) return [{ path, shape }];
  return Object.entries(shape.properties).flatMap(([key, inner]) => settingsOf(inner, [...path, key]));
}

function rowOf({ path, shape }: Setting): string[] {
  const written = typeof shape.default === 'string' ? shape.default : JSON.stringify(shape.default);
  const shown = !written || written === '{}' ? '' : written.length > LONGEST_DEFAULT ? 'built in' : code(written);
  return [code(path.slice(path.length > 1 ? 1 : 0).join('.')), shown, shape.description ?? ''];
}

export function settingsPage(): string {
  const sections = new Map<string, Setting[]>();
  for (const setting of settingsOf()) {
    const title = setting.path.length > 1 ? code(setting.path[0] as string) : 'General';
    sections.set(title, [...(sections.get(title) ?? []), setting]);
  }
  const tables = [...sections].map(
    ([title, own]) => `## ${title}\n\n${table(['key', 'default', 'meaning'], own.map(rowOf))}`,
  );
  return [
    '# Settings',
    '[Getting started](../getting-started.md#configure-it) says how to write them.',
    ...tables,
  ].join('\n\n');
}
