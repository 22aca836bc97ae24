import type { DataSource } from 'typeorm';
import { canonicalJson, ConsiliumError, Memo, pinsOf, sha256, type Pinned, type Pins } from '#engine';
import { ArtifactEntity } from './entities';

/** Pinned values, stored once by digest, so that a deliberation outlives the files that it was run with. */
export class Artifacts {
  private readonly loaded = new Memo<Pinned>(100);

  constructor(private readonly dataSource: DataSource) {}

  async store(pinned: Pinned): Promise<Pins> {
    const pins = pinsOf(pinned);
    const rows = Object.entries(pins).map(([name, digest]) => ({ digest, body: canonicalJson(pinned[name]) }));
    if (rows.length > 0) {
      await this.dataSource.createQueryBuilder().insert().into(ArtifactEntity).values(rows).orIgnore().execute();
    }
    return pins;
  }

  /** The same pins give the same object. */
  load(pins: Pins): Promise<Pinned> {
    return this.loaded.get(canonicalJson(pins), async () => resolvePins(pins, await this.bodies(Object.values(pins))));
  }

  /** The stored text by digest, unchecked. */
  async bodies(digests: readonly string[]): Promise<Record<string, string>> {
    const rows = await this.dataSource
      .createQueryBuilder(ArtifactEntity, 'artifact')
      .where('artifact.digest = ANY(:digests)', { digests })
      .getMany();
    return Object.fromEntries(rows.map(({ digest, body }) => [digest, body]));
  }
}

export function resolvePins(pins: Pins, bodies: Readonly<Record<string, string>>): Pinned {
  return Object.fromEntries(
    Object.entries(pins).map(([name, digest]) => {
      const body = bodies[digest];
      if (body === undefined)
        throw new ConsiliumError(`the pinned ${name} (${digest.slice(0, 12)}) is missing from the record`);
      if (sha256(body) !== digest)
        throw new ConsiliumError(`the pinned ${name} (${digest.slice(0, 12)}) has been altered`);
      return [name, JSON.parse(body)];
    }),
  );
}
