export interface Section {
  readonly heading?: string;
  readonly page?: number;
  /** Paragraphs, with a blank line between them. */
  readonly text: string;
}

export interface Document {
  readonly title: string;
  readonly source: string;
  readonly tags: readonly string[];
  readonly sections: readonly Section[];
}

/** What one file holds. `problems` name the parts that were left out. */
export interface Reading {
  readonly documents: readonly Document[];
  readonly problems?: readonly string[];
}

export interface SourceFile {
  /** Identifies the file in its corpus. It never reaches a passage, which cites the last part only. */
  readonly path: string;
  read(): Promise<Uint8Array>;
}

export function tagsOf(value: unknown): string[] {
  const tags = Array.isArray(value) ? value : typeof value === 'string' ? value.split(',') : [];
  return tags.map((tag) => String(tag).trim().toLowerCase()).filter(Boolean);
}

export function titleFromName(name: string): string {
  return name.replace(/\.[^.]+$/, '').replace(/[_-]+/g, ' ');
}
