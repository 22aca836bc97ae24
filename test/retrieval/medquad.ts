import { createReadStream } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { createGunzip } from 'node:zlib';
import { extract } from 'tar-stream';
import { seededRandom } from '#engine';
import { parseMedquad, type SourceFile } from '#knowledge';

export interface Question {
  readonly text: string;
  /** The source that the passages of its own answer carry. */
  readonly source: string;
  /** Settings are chosen on `validation`. A topic's questions all fall in one half. */
  readonly half: 'validation' | 'test';
}

export interface Collection {
  readonly files: readonly SourceFile[];
  readonly questions: readonly Question[];
}

/** The files whose path holds `part`, with their questions in a fixed shuffled order. */
export async function readMedquad(archive: string, part: string): Promise<Collection> {
  const files: SourceFile[] = [];
  const questions: (Question & { order: number })[] = [];
  for await (const entry of createReadStream(archive).pipe(createGunzip()).pipe(extract())) {
    const path = entry.header.name;
    const bytes = await buffer(entry);
    if (!path.endsWith('.xml') || !path.includes(part)) continue;
    files.push({ path, read: async () => bytes });
    const { url, pairs } = parseMedquad(bytes.toString());
    const random = seededRandom(path);
    const half = random() < 0.5 ? 'validation' : 'test';
    for (const { id, question } of pairs) {
      questions.push({ text: question, source: `${url} (MedQuAD, answer ${id})`, half, order: random() });
    }
  }
  return { files, questions: questions.sort((a, b) => a.order - b.order) };
}
