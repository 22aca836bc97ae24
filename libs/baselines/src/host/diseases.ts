import type { GraphData } from '#diagnosis/host/graph/local-graph';
import { graphs } from '#diagnosis/host/graph/port';
import { rankCandidates } from '#diagnosis/rules';
import { compareText, Memo, sha256 } from '#engine';
import type { Host } from '#platform';
import type { DiseasesRequest, DiseasesResult } from '../rules';
import { cosine, embed } from './embedding';

/** EMERGE's own figures, for MIMIC-III. */
const LEAST_COSINE = 0.6;
const MOST_DISEASES = 10;
const MOST_EDGES = 5;

interface EmbeddedGraph {
  readonly diseases: GraphData['diseases'];
  /** Each finding, once under each of its names. */
  readonly nodes: readonly { readonly finding: string; readonly vector: Float32Array }[];
}

/** EMERGE's retrieval: each phrase takes its nearest finding in a local graph, and with it that finding's diseases. */
export class DiseaseFinder {
  private readonly embedded = new Memo<EmbeddedGraph>(4);

  constructor(private readonly host: Host) {}

  async find({ findings, attachment }: DiseasesRequest): Promise<DiseasesResult> {
    const { graph, encoder } = attachment;
    const { diseases, nodes } = await this.embedded.get(`${graph.digest} ${encoder.id}`, () => this.embed(attachment));
    const found = new Map<string, GraphData['diseases']>();
    for (const phrase of findings) {
      const vector = await embed(this.host, encoder, phrase);
      const scored = nodes.map((node) => ({ ...node, score: cosine(vector, node.vector) }));
      const [nearest] = scored.filter(({ score }) => score > LEAST_COSINE).sort((a, b) => b.score - a.score);
      found.set(phrase, nearest ? diseases.filter((disease) => disease.findings.includes(nearest.finding)) : []);
    }
    return {
      diseases: rankCandidates(found, MOST_DISEASES).map(({ id, name }) => {
        // As good as random, and the same each time.
        const lot = (edge: string): string => sha256(`${id} ${edge}`);
        const edges = diseases.find((disease) => disease.id === id)!.findings;
        return { name, edges: edges.toSorted((a, b) => compareText(lot(a), lot(b))).slice(0, MOST_EDGES) };
      }),
    };
  }

  private async embed({ graph, encoder }: DiseasesRequest['attachment']): Promise<EmbeddedGraph> {
    const { diseases, synonyms } = await (await this.host.use(graphs)).store.load(graph);
    const otherNames = new Map(Object.entries(synonyms));
    const nodes = [];
    for (const finding of new Set(diseases.flatMap(({ findings }) => findings))) {
      for (const name of [finding, ...(otherNames.get(finding) ?? [])])
        nodes.push({ finding, vector: await embed(this.host, encoder, name) });
    }
    return { diseases, nodes };
  }
}
