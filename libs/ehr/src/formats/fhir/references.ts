import type { JsonObject } from '../../io/json-values';
import { withoutUndefined } from '#engine';
import { boundedId } from '../../meaning/ids';
import type { PatientIdentifier } from '../../pure/case';
import { listOf, objectOf, stringOf } from './values';

/** What a Reference points to. */
export interface Target {
  /** The resource's id, or the identifier's value. */
  readonly id: string;
  readonly type?: string;
  /** The server that the id is from. */
  readonly base?: string;
  /** Set where the reference gives an identifier and no id. The system may be empty. */
  readonly system?: string;
  /** Set where the resource is contained, or is in the same Bundle. */
  readonly scope?: Scope;
}

const NO_BUNDLE: ReadonlyMap<string, Scope> = new Map();
const REST_URL = /^(?:(.+)\/)?([A-Z][A-Za-z]+)\/([^/?#]+)$/;
const withoutVersion = (url: string): string => url.replace(/\/_history\/.*/, '');
const lastPart = (url: string): string => url.split(/[/|=#]|^urn:uuid:/).at(-1) ?? url;

export function identifiersIn(resource: JsonObject): PatientIdentifier[] {
  return listOf(resource.identifier).flatMap(({ value, system }) => {
    const [text, authority] = [stringOf(value), stringOf(system)];
    return text ? withoutUndefined({ value: boundedId(text), authority: authority && boundedId(authority) }) : [];
  });
}

/** A resource, with what its references are resolved against. */
export class Scope {
  readonly id: string | undefined;
  readonly base: string | undefined;
  private inner?: ReadonlyMap<string, Scope>;

  constructor(
    readonly resource: JsonObject,
    private readonly bundle: ReadonlyMap<string, Scope> = NO_BUNDLE,
    fullUrl?: string,
    /** The resource that contains this one. */
    readonly container?: Scope,
  ) {
    const url = fullUrl && withoutVersion(fullUrl);
    const [own, identifier] = [stringOf(resource.id), container && identifiersIn(resource)[0]?.value];
    // A contained resource's id means nothing outside its container.
    this.id = identifier ?? own ?? (url && lastPart(url));
    this.base = container ? container.base : REST_URL.exec(url ?? '')?.[1];
  }

  /** The entries of a Bundle, each of which can refer to the others. */
  static entriesOf(bundle: JsonObject): Scope[] {
    const index = new Map<string, Scope>();
    return listOf(bundle.entry).flatMap(({ resource, fullUrl }) => {
      if (resource === undefined) return [];
      const url = stringOf(fullUrl);
      const scope = new Scope(objectOf(resource), index, url);
      if (url) index.set(withoutVersion(url), scope);
      index.set(`${scope.type}/${scope.id}`, scope);
      return scope;
    });
  }

  get type(): string {
    return stringOf(this.resource.resourceType) ?? 'untyped';
  }

  get isInBundle(): boolean {
    return this.bundle.size > 0;
  }

  /** The resources that this one contains, each under the reference that names it. */
  contained(): ReadonlyMap<string, Scope> {
    return (this.inner ??= new Map(
      listOf(this.resource.contained).map((it, index) => [
        `#${stringOf(it.id) ?? `/${index}`}`,
        new Scope(it, this.bundle, undefined, this),
      ]),
    ));
  }

  resolve(value: unknown): Target | undefined {
    const { reference, identifier, type } = objectOf(value);
    const written = stringOf(reference);
    if (written === undefined) {
      const { value: id, system } = objectOf(identifier);
      return this.byIdentifier(stringOf(type), stringOf(system), stringOf(id));
    }
    if (written.startsWith('#')) {
      const outer = this.container ?? this;
      return (written === '#' ? outer : outer.contained().get(written))?.asTarget();
    }
    const [, searched, query] = (written.includes('?') && /([A-Z][A-Za-z]{1,40})\?(.*)$/.exec(written)) || [];
    if (query !== undefined) {
      const parameters = new URLSearchParams(query.replaceAll('+', '%2B'));
      const id = parameters.get('_id');
      if (id) return { id, type: searched, base: this.base };
      const [code, system] = (parameters.get('identifier') ?? '').split('|').reverse();
      return this.byIdentifier(searched, system, code);
    }
    const url = withoutVersion(written);
    const [, base = this.base, named, id = lastPart(url)] = REST_URL.exec(url) ?? [];
    if (!this.isInBundle) return id ? { id, type: named, base } : undefined;
    const relative = this.bundle.get(`${named}/${id}`);
    const found =
      this.bundle.get(url.includes(':') || !base ? url : `${base}/${url}`) ??
      (relative?.base === undefined || relative.base === base ? relative : undefined);
    return found?.asTarget() ?? (id ? { id, type: named, base } : undefined);
  }

  asTarget(): Target | undefined {
    return this.id ? { id: this.id, type: this.type, base: this.base, scope: this } : undefined;
  }

  private byIdentifier(type: string | undefined, system = '', value = ''): Target | undefined {
    return value ? { id: boundedId(value), type, system: boundedId(system) } : undefined;
  }
}

/** One key for a resource that is found by its id, or by one of its identifiers. */
export const keyOf = ({ id, system }: Pick<Target, 'id' | 'system'>): string =>
  system === undefined ? id : `${system}|${id}`;

/** Every key by which a resource can be referred to. */
export const keysOf = ({ id, resource }: Scope): string[] => [
  ...(id === undefined ? [] : [id]),
  ...identifiersIn(resource).flatMap(({ value, authority = '' }) => [`${authority}|${value}`, `|${value}`]),
];
