import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { messageOf, UsageError } from '#engine';
import type { Evaluation } from './evaluation';
import { htmlPage } from './html-page';

export interface Destination {
  readonly json: string;
  readonly html: string;
}

const NAMED_FILE = /\.(json|html?)$/i;

/** Made before any work, so that a bad path costs no model call. */
export async function prepareFolder(folder: string): Promise<void> {
  try {
    await mkdir(folder, { recursive: true });
  } catch (error) {
    throw new UsageError(`Cannot write to ${folder}: ${messageOf(error)}`);
  }
}

/** `out` is a folder, or one of the two files. */
export async function prepareDestination(out: string, name = 'evaluation'): Promise<Destination> {
  const stem = NAMED_FILE.test(out) ? out.replace(NAMED_FILE, '') : join(out, name);
  await prepareFolder(dirname(stem));
  return { json: /\.json$/i.test(out) ? out : `${stem}.json`, html: /\.html?$/i.test(out) ? out : `${stem}.html` };
}

export async function writeReport(figures: object, page: string, { json, html }: Destination): Promise<void> {
  await writeFile(json, `${JSON.stringify(figures)}\n`);
  await writeFile(html, page);
}

export function writeEvaluation(evaluation: Evaluation, destination: Destination): Promise<void> {
  return writeReport(evaluation, htmlPage(evaluation), destination);
}
