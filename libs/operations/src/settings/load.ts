import { resolve } from 'node:path';
import type { ZodType } from 'zod';
import { mergeTrees, UsageError } from '#engine';
import { workflows } from '../workflows/registry';
import { environmentLayers } from './environment';
import { fileLayer } from './file';
import { layerOf, treeAt, unknownSetting, valueAt, type Layer } from './layer';
import { platformSettingsSchema, type Settings } from './schema';
import { keysOf, memberOf, shapeOf, type Shape, type Tree } from './shape';

/** What a command line says about settings. */
export interface SettingsFlags {
  readonly config?: string;
  /** Each `KEY=VALUE`. */
  readonly set?: readonly string[];
  readonly preset?: string;
  readonly bundle?: string;
  readonly concurrency?: number | string;
  /** The workflow that bare keys and the preset are meant for. Default: each that knows them. */
  readonly workflow?: string;
}

export interface Assignment {
  readonly key: string;
  readonly value: string;
}

/** Short names for `--set`. */
const ALIASES = new Map([['model', 'llm.model']]);

/** Flags win over the environment, which wins over the file. */
export function loadSettings(flags: SettingsFlags = {}, env: NodeJS.ProcessEnv = process.env): Settings {
  const file = fileLayer(flags.config ?? (env.CONSILIUM_CONFIG || undefined), env, wholeShape());
  const { defaults, options } = presetLayers(flags.preset, flags.workflow);
  const layers = [
    ...defaults,
    ...(file ? [file] : []),
    ...environmentLayers(env, wholeShape()),
    ...options,
    ...flagLayers(flags),
  ];
  return settle(layers);
}

/** Settings with further layers on top. */
export function overlaySettings({ workflows: options, ...platform }: Settings, layers: readonly Layer[]): Settings {
  return settle([{ origin: 'the settings', tree: { ...platform, ...options } }, ...layers]);
}

export function parseAssignment(text: string): Assignment {
  const split = text.indexOf('=');
  if (split < 1) throw new UsageError(`--set takes KEY=VALUE, not '${text}'`);
  return { key: text.slice(0, split).trim(), value: text.slice(split + 1) };
}

/** Where a `--set` key lives: in the workflow's options if it is one of them, else in the platform's settings. */
export function assignmentLayer({ key, value }: Assignment, workflow?: string): Layer {
  const path = key.split('.');
  const [first = ''] = path;
  const candidates = workflow ? [workflow] : workflows.names;
  const owners = candidates.filter((name) => memberOf(optionsShape(name), first));
  const alias = ALIASES.get(key);
  const isPlatformKey = alias !== undefined || memberOf(wholeShape(), first) !== undefined;
  if (owners.length === 0 && !isPlatformKey) {
    throw unknownSetting(
      '--set',
      [first],
      [...candidates.flatMap((name) => keysOf(optionsShape(name))), ...keysOf(wholeShape())],
    );
  }
  const paths =
    owners.length > 0 && (workflow || !isPlatformKey)
      ? owners.map((name) => [name, ...path])
      : [alias?.split('.') ?? path];
  return layerOf(`--set ${key}`, mergeTrees(paths.map((full) => treeAt(full, value))), wholeShape());
}

/** A preset's options win over the file, like any flag. Its platform settings are only defaults. */
export function presetLayers(preset: string | undefined, workflow?: string): { defaults: Layer[]; options: Layer[] } {
  if (preset === undefined) return { defaults: [], options: [] };
  const candidates = (workflow ? [workflow] : workflows.names).map((name) => ({
    name,
    presets: workflows.get(name).presets ?? {},
  }));
  const found = candidates.filter(({ presets }) => Object.hasOwn(presets, preset));
  if (found.length === 0) {
    const known = [...new Set(candidates.flatMap(({ presets }) => Object.keys(presets)))];
    throw new UsageError(`unknown preset '${preset}'. Known: ${known.join(', ') || 'none'}.`);
  }
  const origin = `--preset ${preset}`;
  const parts = found.map(({ name, presets }) => {
    const { $settings = {}, ...options } = presets[preset] ?? {};
    return { defaults: { origin, tree: $settings as Tree }, options: { origin, tree: { [name]: options } } };
  });
  return { defaults: parts.map((part) => part.defaults), options: parts.map((part) => part.options) };
}

function flagLayers({ bundle, concurrency, set = [], workflow }: SettingsFlags): Layer[] {
  return [
    ...set.map((text) => assignmentLayer(parseAssignment(text), workflow)),
    ...(bundle === undefined ? [] : [layerOf('--bundle', { bundle }, wholeShape())]),
    ...(concurrency === undefined ? [] : [layerOf('--concurrency', { llm: { concurrency } }, wholeShape())]),
  ];
}

function settle(layers: readonly Layer[]): Settings {
  const tree = mergeTrees(layers.map((layer) => layer.tree));
  const options: Record<string, unknown> = {};
  for (const name of workflows.names) {
    options[name] = validate(workflows.get(name).optionsSchema, tree[name] ?? {}, [name], layers);
    delete tree[name];
  }
  const platform = validate(platformSettingsSchema, tree, [], layers);
  return { ...platform, dataDir: resolve(platform.dataDir), workflows: options };
}

function validate<Value>(
  schema: ZodType<Value>,
  tree: unknown,
  prefix: readonly string[],
  layers: readonly Layer[],
): Value {
  const parsed = schema.safeParse(tree);
  if (parsed.success) return parsed.data;
  const lines = parsed.error.issues.map((issue) => {
    const path = [...prefix, ...issue.path];
    const origin = layers.findLast((layer) => valueAt(layer.tree, path) !== undefined)?.origin ?? 'settings';
    return `${origin}: ${path.join('.')}: ${issue.message}`;
  });
  throw new UsageError(lines.join('\n'));
}

function optionsShape(workflow: string): Shape {
  return shapeOf(workflows.get(workflow).optionsSchema);
}

function wholeShape(): Shape {
  const platform = shapeOf(platformSettingsSchema);
  const sections = Object.fromEntries(workflows.names.map((name) => [name, optionsShape(name)]));
  return { ...platform, properties: { ...platform.properties, ...sections } };
}
