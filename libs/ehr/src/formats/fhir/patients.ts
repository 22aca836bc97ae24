import { digestOf, withoutUndefined } from '#engine';
import { boundedId } from '../../meaning/ids';
import { identifierSet, type PatientIdentifier } from '../../pure/case';
import { append } from '../../pure/group-by';
import { Unions } from '../../pure/unions';
import { isPlaceholder } from '../identifiers';
import { identifiersIn, type Scope, type Target } from './references';
import { listOf, stringOf } from './values';

/** One way in which the input speaks of a patient: a Patient resource, or a reference. */
interface Mention {
  readonly id: string;
  /** `id`: the resource's own. `contained`: a contained resource's. `identifier`: a reference by identifier. */
  readonly kind: 'id' | 'contained' | 'identifier';
  /** What the id is unique within: a server, a registry, an identifier's system or a contained resource. */
  readonly realm?: string;
  readonly isOnServer?: boolean;
  /** The id is a resource's, and does not just stand in for one. */
  isResourceId?: boolean;
  identifiers: PatientIdentifier[];
  resource?: { readonly birthDate?: string; readonly gender?: string };
  isRetired?: boolean;
}

export interface Patient {
  readonly patientId: string;
  readonly patientIdentifiers: PatientIdentifier[];
  readonly retiredIdentifiers?: PatientIdentifier[];
  readonly fhirReferences?: string[];
  readonly birthDate?: string;
  readonly gender?: string;
}

/** Works out which of the input's Patients and references are one person. A mention is known by its number. */
export class Patients {
  private readonly mentions: Mention[] = [];
  private readonly numbers = new Map<string, number>();
  private readonly unions = new Unions();
  private readonly members = new Map<number, Mention[]>();
  private readonly links: { number: number; target: Target; replaces: boolean }[] = [];
  private readonly read = new WeakMap<Scope, number>();

  /** Reads a Patient resource, with its links to the records that it replaces or was replaced by. */
  add(scope: Scope): number {
    const known = this.read.get(scope);
    if (known !== undefined) return known;
    const { resource, container, base, isInBundle } = scope;
    const identifiers = identifiersIn(resource).filter(({ value }) => !isPlaceholder(value));
    const id = boundedId(scope.id ?? identifiers[0]?.value ?? '');
    const registry = isInBundle ? identifiers[0]?.authority : undefined;
    const realm = container ? digestOf(identifiers[0] ?? resource) : (serverOf(base) ?? registry);
    const number = this.mention({
      id,
      kind: container ? 'contained' : 'id',
      realm,
      isOnServer: base !== undefined,
      identifiers: [],
    });
    this.read.set(scope, number);
    const mention = this.mentions[number] as Mention;
    const byId = { value: id, authority: container ? `contained:${realm}` : base && authorityOf(base) };
    const stated = container && identifiers.length > 0 ? identifiers : [byId, ...identifiers];
    mention.identifiers = identifierSet([...mention.identifiers, ...stated.map(withoutUndefined)]);
    mention.isResourceId ||= !container && (resource.id !== undefined || base !== undefined);
    mention.resource = { birthDate: stringOf(resource.birthDate), gender: stringOf(resource.gender) };
    for (const { type, other } of listOf(resource.link)) {
      const target = type === 'replaces' || type === 'replaced-by' ? scope.resolve(other) : undefined;
      if (target) this.links.push({ number, target, replaces: type === 'replaces' });
    }
    return number;
  }

  refer({ id: written, type, base, system, scope }: Target): number {
    if (scope) return this.add(scope);
    const id = boundedId(written);
    const identifiers = [withoutUndefined({ value: id, authority: system || (base && authorityOf(base)) })];
    if (system !== undefined) return this.mention({ id, kind: 'identifier', realm: system || undefined, identifiers });
    const number = this.mention({ id, kind: 'id', realm: serverOf(base), isOnServer: base !== undefined, identifiers });
    (this.mentions[number] as Mention).isResourceId ||= type !== undefined;
    return number;
  }

  private mention(mention: Mention): number {
    const key = `${mention.kind}\0${mention.realm}\0${mention.id}`;
    let number = this.numbers.get(key);
    if (number === undefined) this.numbers.set(key, (number = this.mentions.push(mention) - 1));
    return number;
  }

  /** Joins what one Encounter shows to be one person: a reference by id and one by an identifier that nobody has. */
  joinIfUnknown(a: number, b: number): void {
    const [ours, theirs] = [a, b].map((number) => this.members.get(this.groupOf(number)) ?? []);
    const isUnknown = (group: Mention[] = []): boolean => group.every(({ kind }) => kind === 'identifier');
    if (isUnknown(ours) === isUnknown(theirs)) return;
    this.unions.join(a, b);
    this.members.set(this.groupOf(a), [...(ours ?? []), ...(theirs ?? [])]);
  }

  /** Call it once all files are read. */
  settle(): void {
    for (const { number, target, replaces } of this.links) {
      const linked = this.refer(target);
      this.unions.join(number, linked);
      (this.mentions[replaces ? linked : number] as Mention).isRetired = true;
    }
    const firstWith = new Map<string, number>();
    const withId = new Map<string, number[]>();
    const withValue = new Map<string, number[]>();
    this.mentions.forEach(({ id, kind, identifiers, resource }, number) => {
      if (kind === 'id') append(withId, id, number);
      for (const { value, authority } of identifiers) {
        if (resource && (kind === 'contained' || value !== id)) append(withValue, value, number);
        if (authority === undefined) continue;
        const key = `${authority}\0${value}`;
        if (!firstWith.has(key)) firstWith.set(key, number);
        this.unions.join(number, firstWith.get(key) ?? number);
      }
    });
    // An id or an identifier that does not say where it is from is that of the one patient who has it.
    this.mentions.forEach(({ id, kind, realm, isOnServer }, number) => {
      const others = withId.get(id)?.filter((other) => other !== number) ?? [];
      const isPlacedBetter = (other: number): unknown =>
        this.mentions[other]?.[realm === undefined ? 'realm' : 'isOnServer'];
      if (kind === 'id' && !isOnServer) this.unions.joinOnly(number, others.filter(isPlacedBetter));
      else if (kind === 'identifier' && realm === undefined) this.unions.joinOnly(number, withValue.get(id) ?? others);
    });
    this.mentions.forEach((mention, number) => append(this.members, this.groupOf(number), mention));
  }

  groupOf(number: number): number {
    return this.unions.rootOf(number);
  }

  /** `preferred`: the mention whose id to keep, unless a merge retired it. */
  describe(group: number, preferred?: number): Patient {
    const members = this.members.get(group) ?? [];
    const retiredIds = new Set(members.filter(({ isRetired }) => isRetired).map(({ id }) => id));
    const standing = (it: Mention): number =>
      8 * Number(!retiredIds.has(it.id)) +
      4 * Number(it.kind !== 'identifier') +
      2 * Number(it.resource !== undefined) +
      Number(it === this.mentions[preferred ?? -1]);
    const ranked = [...members].sort((a, b) => standing(b) - standing(a));
    const identifiersOf = (mentions: Mention[]): PatientIdentifier[] =>
      identifierSet(mentions.flatMap(({ identifiers }) => identifiers));
    const retired = identifiersOf(members.filter(({ id }) => retiredIds.has(id))).filter(({ value }) =>
      retiredIds.has(value),
    );
    return withoutUndefined({
      patientId: ranked[0]?.id ?? '',
      patientIdentifiers: identifiersOf(members),
      fhirReferences: ranked[0]?.isResourceId ? [`Patient/${ranked[0].id}`] : undefined,
      retiredIdentifiers: retired.length > 0 ? retired : undefined,
      birthDate: ranked.find(({ resource }) => resource?.birthDate)?.resource?.birthDate,
      gender: ranked.find(({ resource }) => resource?.gender)?.resource?.gender,
    });
  }

  /** The patients whom a merge concerns. */
  merged(): number[] {
    return [...new Set(this.mentions.flatMap(({ isRetired }, number) => (isRetired ? this.groupOf(number) : [])))];
  }
}

const serverOf = (base: string | undefined): string | undefined => base?.replace(/^https?:\/\//, '');
/** The authority of a server's own ids. */
const authorityOf = (base: string): string => boundedId(`${base}/Patient`);
