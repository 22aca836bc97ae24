import { readFile } from 'node:fs/promises';
import { parse as parseYaml } from 'yaml';
import { z } from 'zod';
import { canonicalJson, ConsiliumError, digestOf, UsageError } from '#engine';
import type { FileStore, NamedFile } from '#event-log';
import { packageFile } from '#platform';
import type { GraphPin } from '../../rules';
import { GraphFolder } from './graph-folder';
import { GRAPH_FORMAT_VERSION, graphDataSchema, type GraphData } from './local-graph';

const STARTER = 'starter';
export const UMLS = 'umls';

type LocalPin = Extract<GraphPin, { source: 'local' }>;

const NAME = /^[a-z0-9][a-z0-9_-]{0,63}$/;

const starterSchema = graphDataSchema.extend({ diseases: z.record(z.string(), z.array(z.string())) });

async function readStarter(): Promise<GraphData> {
  const text = await readFile(packageFile('assets', 'diagnosis', 'starter-graph.yaml'), 'utf8');
  const { diseases, ...rest } = starterSchema.parse(parseYaml(text));
  return { ...rest, diseases: Object.entries(diseases).map(([name, findings]) => ({ id: name, name, findings })) };
}

/** Local graphs, each version under its digest. A name points at one; versions stay, since deliberations pin them. */
export class GraphStore {
  private readonly folder: GraphFolder;
  /** New graphs go to the first. What the folder had before there was a shared store is still found. */
  private readonly places: readonly [FileStore, ...FileStore[]];

  constructor(folder: string, shared?: FileStore) {
    this.folder = new GraphFolder(folder);
    this.places = shared ? [shared, this.folder] : [this.folder];
  }

  async add(name: string, graph: GraphData): Promise<LocalPin> {
    this.checkName(name);
    const digest = await this.keep(graph);
    await this.places[0].setName(name, digest);
    return { source: 'local', name, digest, modelWritten: graph.modelWritten };
  }

  async remove(name: string): Promise<void> {
    this.checkName(name);
    await this.pin(name);
    for (const place of this.places) await place.removeName(name);
  }

  async names(): Promise<string[]> {
    return [STARTER, ...(await this.imported()).map(({ name }) => name).sort()];
  }

  /** The graph that was imported last, or the starter graph where there is none. */
  async newest(): Promise<string> {
    return (await this.imported()).at(-1)?.name ?? STARTER;
  }

  async pin(name: string): Promise<LocalPin> {
    if (name === STARTER) {
      // A copy lets a waiting consultation go on after an upgrade has changed the shipped graph.
      return { source: 'local', name, digest: await this.keep(await readStarter()), modelWritten: true };
    }
    const digest = (await this.imported()).find((named) => named.name === name)?.digest;
    if (digest === undefined) {
      throw new UsageError(
        `There is no graph named "${name}". Choose from ${[...(await this.names()), UMLS].join(', ')}, or import one with "consilium graph add".`,
      );
    }
    return { source: 'local', name, digest, modelWritten: (await this.load({ name, digest })).modelWritten };
  }

  async load({ name, digest }: Pick<LocalPin, 'name' | 'digest'>): Promise<GraphData> {
    const version = `version ${digest.slice(0, 12)} of the graph "${name}"`;
    for (const place of this.places) {
      const bytes = await place.get(digest);
      if (!bytes) continue;
      const { data } = graphDataSchema.safeParse(JSON.parse(bytes.toString()));
      if (!data) throw new ConsiliumError(`The ${version} is not in format ${GRAPH_FORMAT_VERSION}. Import it again.`);
      return data;
    }
    const starter = await readStarter();
    if (digestOf(starter) === digest) return starter;
    throw new ConsiliumError(`The pinned ${version} is not here. Import the same files with "consilium graph add".`);
  }

  /** Copies every version in the folder to the shared store, and returns the names that were new there. */
  async shareFolder(): Promise<string[]> {
    const [shared] = this.places;
    for await (const bytes of this.folder.versions()) await shared.put(bytes);
    const known = (await shared.names()).map(({ name }) => name);
    const added = (await this.imported()).filter(({ name }) => !known.includes(name));
    for (const { name, digest } of added) await shared.setName(name, digest);
    return added.map(({ name }) => name);
  }

  /** Oldest first. */
  private async imported(): Promise<NamedFile[]> {
    const named = (await Promise.all(this.places.map((place) => place.names()))).flat();
    return named
      .filter(({ name }, index) => named.findIndex((other) => other.name === name) === index)
      .sort((a, b) => a.namedAt.getTime() - b.namedAt.getTime());
  }

  private keep(graph: GraphData): Promise<string> {
    return this.places[0].put(Buffer.from(canonicalJson(graph)));
  }

  private checkName(name: string): void {
    if (name === STARTER || name === UMLS)
      throw new UsageError(`The graph "${name}" is built in. Choose another name.`);
    if (!NAME.test(name))
      throw new UsageError(
        `A graph's name has up to 64 lower-case letters, digits, "-" and "_": "${name}" does not fit.`,
      );
  }
}
