import { resolve } from 'node:path';
import type { ZodType } from 'zod';
import { mergeTrees, UsageError } from '#engine';
import { plainIssue } from '../plain-issues';
import type { WorkflowRegistry } from '../workflows/registry';
import { environmentLayers } from './environment';
import { fileLayer } from './file';
import { layerOf, treeAt, unknownSetting, valueAt, type Layer } from './layer';
import { platformSettingsSchema, type Settings, type SettingsSection } from './schema';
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

const wholeShapes = new WeakMap<WorkflowRegistry, Shape>();

/** Flags win over the environment, which wins over the file. */
export function readSettings(
  workflows: WorkflowRegistry,
  flags: SettingsFlags = {},
  env: NodeJS.ProcessEnv = process.env,
): Settings {
  const file = fileLayer(flags.config ?? (env.CONSILIUM_CONFIG || undefined), env, wholeShape(workflows));
  const { defaults, options } = presetLayers(workflows, flags.preset, flags.workflow);
  const layers = [
    ...defaults,
    ...(file ? [file] : []),
    ...environmentLayers(env, wholeShape(workflows)),
    ...options,
    ...flagLayers(workflows, flags),
  ];
  return resolveLayers(workflows, layers);
}

/** Settings with further layers on top. */
export function overlaySettings(
  workflows: WorkflowRegistry,
  { workflows: options, sections, ...platform }: Settings,
  layers: readonly Layer[],
): Settings {
  return resolveLayers(workflows, [
    { origin: 'the settings', tree: { ...platform, ...sections, ...options } },
    ...layers,
  ]);
}

export function parseAssignment(text: string, origin = '--set'): Assignment {
  const split = text.indexOf('=');
  if (split < 1) throw new UsageError(`${origin} takes KEY=VALUE, not '${text}'`);
  return { key: text.slice(0, split).trim(), value: text.slice(split + 1) };
}

/** Where a `--set` key lives: in the workflow's options if it is one of them, else in the platform's settings. */
export function assignmentLayer(
  workflows: WorkflowRegistry,
  { key, value }: Assignment,
  workflow?: string,
  origin = '--set',
): Layer {
  const path = key.split('.');
  const [first = ''] = path;
  const candidates = workflow ? [workflow] : workflows.names;
  const owners = candidates.filter((name) => memberOf(shapeOf(workflows.get(name).optionsSchema), first));
  const alias = ALIASES.get(key);
  const isPlatformKey = alias !== undefined || memberOf(wholeShape(workflows), first) !== undefined;
  if (owners.length === 0 && !isPlatformKey) {
    throw unknownSetting(
      origin,
      [first],
      [
        ...candidates.flatMap((name) => keysOf(shapeOf(workflows.get(name).optionsSchema))),
        // A change that does not come from the command line can reach no other section.
        ...(origin === '--set' ? keysOf(wholeShape(workflows)) : ['llm']),
      ],
    );
  }
  const paths =
    owners.length > 0 && (workflow || !isPlatformKey)
      ? owners.map((name) => [name, ...path])
      : [alias?.split('.') ?? path];
  return layerOf(`${origin} ${key}`, mergeTrees(paths.map((full) => treeAt(full, value))), wholeShape(workflows));
}

/** A preset's options win over the file, like any flag. Its platform settings are only defaults. */
export function presetLayers(
  workflows: WorkflowRegistry,
  preset: string | undefined,
  workflow?: string,
): { defaults: Layer[]; options: Layer[] } {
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

function flagLayers(workflows: WorkflowRegistry, { bundle, concurrency, set = [], workflow }: SettingsFlags): Layer[] {
  return [
    ...set.map((text) => assignmentLayer(workflows, parseAssignment(text), workflow)),
    ...(bundle === undefined ? [] : [layerOf('--bundle', { bundle }, wholeShape(workflows))]),
    ...(concurrency === undefined ? [] : [layerOf('--concurrency', { llm: { concurrency } }, wholeShape(workflows))]),
  ];
}

function resolveLayers(workflows: WorkflowRegistry, layers: readonly Layer[]): Settings {
  const tree = mergeTrees(layers.map((layer) => layer.tree));
  const take = (sections: readonly SettingsSection[]): Tree =>
    Object.fromEntries(
      sections.map(({ name, schema }) => {
        const value = validate(schema, tree[name] ?? {}, [name], layers);
        delete tree[name];
        return [name, value];
      }),
    );
  const [options, sections] = [take(optionSections(workflows)), take(declaredSections(workflows))];
  const platform = validate(platformSettingsSchema, tree, [], layers);
  return { ...platform, dataDir: resolve(platform.dataDir), workflows: options, sections };
}

function validate<Value>(
  schema: ZodType<Value>,
  tree: unknown,
  prefix: readonly string[],
  layers: readonly Layer[],
): Value {
  const parsed = schema.safeParse(tree, { error: plainIssue });
  if (parsed.success) return parsed.data;
  const lines = parsed.error.issues.map((issue) => {
    const path = [...prefix, ...issue.path];
    const origin = layers.findLast((layer) => valueAt(layer.tree, path) !== undefined)?.origin ?? 'settings';
    return `${origin}: ${path.join('.')}: ${issue.message}`;
  });
  throw new UsageError(lines.join('\n'));
}

function optionSections(workflows: WorkflowRegistry): SettingsSection[] {
  return workflows.names.map((name) => ({ name, schema: workflows.get(name).optionsSchema }));
}

function declaredSections(workflows: WorkflowRegistry): SettingsSection[] {
  return [...new Set(workflows.all.flatMap(({ sections = [] }) => sections))];
}

/** Every setting, as a JSON Schema. */
export function wholeShape(workflows: WorkflowRegistry): Shape {
  const shape = wholeShapes.get(workflows) ?? joinShapes(workflows);
  wholeShapes.set(workflows, shape);
  return shape;
}

function joinShapes(workflows: WorkflowRegistry): Shape {
  const platform = shapeOf(platformSettingsSchema);
  const sections = [...declaredSections(workflows), ...optionSections(workflows)];
  const shapes = Object.fromEntries(sections.map(({ name, schema }) => [name, shapeOf(schema)]));
  return { ...platform, properties: { ...platform.properties, ...shapes } };
}
