import { useEffect, useState } from 'preact/hooks';
import { call } from '../api/client';
import type { NamedFile } from './dropped-files';

interface Stored {
  readonly deliberationId: string;
  readonly caseId: string;
  readonly created: boolean;
  readonly place: string;
  readonly warnings: readonly string[];
}

interface Refusal {
  readonly caseId?: string;
  readonly place: string;
  readonly cause: string;
}

interface Answer {
  readonly deliberations: readonly Stored[];
  readonly refusals: readonly Refusal[];
  readonly notices: readonly string[];
}

/** What became of one dropped file or folder. The lists hold the first few of what the counts count. */
export interface Item {
  readonly name: string;
  readonly counts: Readonly<Record<'stored' | 'warned' | 'refused', number>>;
  readonly stored: readonly Stored[];
  readonly refusals: readonly Refusal[];
}

/** Files that were dropped together. They are read together, since one stay may lie in several. */
export interface Upload {
  readonly id: number;
  readonly isSending: boolean;
  readonly items: readonly Item[];
  readonly notices: readonly string[];
}

const MOST_SHOWN = 20;
const MOST_REFUSALS = 200;

export const sizeText = (bytes: number): string => `${Number((bytes / 2 ** 20).toPrecision(2))} MB`;

const rootOf = ({ name }: NamedFile): string => name.replace(/\/.*/s, '');

function itemsOf(names: readonly string[], { deliberations, refusals }: Omit<Answer, 'notices'>): Item[] {
  // A place is a name, followed by a path in it, a line or a row. What names none concerns the whole upload.
  const longestFirst = [...names].sort((a, b) => b.length - a.length);
  const ownerOf = ({ place }: Refusal | Stored): string | undefined =>
    longestFirst.find((name) => place.startsWith(name) && /^($|[/:,])/.test(place.slice(name.length))) ?? names[0];
  const owners = new Map([...deliberations, ...refusals].map((it) => [it, ownerOf(it)]));
  return names.map((name) => {
    const stored = deliberations.filter((it) => owners.get(it) === name);
    const refused = refusals.filter((it) => owners.get(it) === name);
    const warned = stored.filter(({ warnings }) => warnings.length > 0).length;
    return {
      name,
      counts: { stored: stored.length, warned, refused: refused.length },
      stored: stored.slice(0, MOST_SHOWN),
      refusals: refused.slice(0, MOST_REFUSALS),
    };
  });
}

async function send(files: readonly NamedFile[], mostBytes: number): Promise<Answer> {
  const refuse = (refused: readonly NamedFile[], cause: string): Refusal[] =>
    [...new Set(refused.map(rootOf))].map((place) => ({ place, cause }));
  const advice = `over ${sizeText(mostBytes)}. Send it in parts, or ask an administrator to load it.`;
  const tooLarge = new Set(files.filter(({ file }) => file.size > mostBytes).map(rootOf));
  const refusals = [...tooLarge].map((place) => ({ place, cause: `It is ${advice}` }));
  const rest = files.filter((file) => !tooLarge.has(rootOf(file)));
  const none = (more: readonly Refusal[]): Answer => ({
    deliberations: [],
    refusals: [...refusals, ...more],
    notices: [],
  });
  if (rest.length === 0) return none([]);
  if (rest.reduce((sum, { file }) => sum + file.size, 0) > mostBytes) {
    return none(refuse(rest, `What was dropped together is ${advice}`));
  }
  const body = new FormData();
  for (const { name, file } of rest) body.append('file', file, name);
  return call<Answer>('uploads', { body }).then(
    (answer) => ({ ...answer, refusals: [...refusals, ...answer.refusals] }),
    (error: Error) => none(refuse(rest, error.message)),
  );
}

/** Kept outside the page, so that neither an answer nor a refusal is lost when a person looks at another one. */
const byCaller = new Map<string, readonly Upload[]>();
const listeners = new Set<() => void>();
const storageKey = (caller: string): string => `consilium.uploads.${caller}`;

const uploadsOf = (caller: string): readonly Upload[] =>
  byCaller.get(caller) ?? (JSON.parse(sessionStorage.getItem(storageKey(caller)) ?? '[]') as Upload[]);

function change(caller: string, changed: (uploads: readonly Upload[]) => readonly Upload[]): void {
  const uploads = changed(uploadsOf(caller));
  byCaller.set(caller, uploads);
  listeners.forEach((listener) => listener());
  try {
    sessionStorage.setItem(storageKey(caller), JSON.stringify(uploads.filter(({ isSending }) => !isSending)));
  } catch {
    // With the tab's storage full, the list lasts until the next reload.
  }
}

export interface Uploads {
  readonly uploads: readonly Upload[];
  readonly upload: (files: readonly NamedFile[]) => Promise<void>;
  readonly clear: () => void;
}

export function useUploads(caller: string, mostBytes: number): Uploads {
  const [, redraw] = useState({});
  useEffect(() => {
    const listener = (): void => redraw({});
    listeners.add(listener);
    listener();
    return () => listeners.delete(listener);
  }, []);
  return {
    uploads: uploadsOf(caller),
    clear: () => change(caller, (uploads) => uploads.filter(({ isSending }) => isSending)),
    async upload(files) {
      const id = (uploadsOf(caller)[0]?.id ?? 0) + 1;
      const names = [...new Set(files.map(rootOf))];
      const items = itemsOf(names, { deliberations: [], refusals: [] });
      change(caller, (uploads) => [{ id, isSending: true, items, notices: [] }, ...uploads]);
      const answer = await send(files, mostBytes);
      const done = {
        id,
        isSending: false,
        items: itemsOf(names, answer),
        notices: answer.notices.slice(0, MOST_REFUSALS),
      };
      change(caller, (uploads) => uploads.map((it) => (it.id === id ? done : it)));
    },
  };
}
