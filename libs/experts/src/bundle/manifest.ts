import { z } from 'zod';
import { digestOf } from '#engine';
import { blendSchema } from '../inference/assessor';
import { headScaleSchema } from '../inference/head';
import { type BundleSummary, bundleSummarySchema } from '../pure';

/** Format 2 adds distances, the danger term and what goes with them, each as an optional field. */
export const FORMAT_VERSION = 2;
export const formatVersionSchema = z.literal([1, FORMAT_VERSION]);
export const MANIFEST_FILE = 'bundle.json';
export const LAYOUT_FILE = 'features.json';

const ID_LENGTH = 16;
export const shortId = (digest: string): string => digest.slice(0, ID_LENGTH);

export const fileNameSchema = z.string().regex(/^\w[\w.-]*$/);

export const manifestSchema = bundleSummarySchema.omit({ id: true, expertsId: true }).extend({
  formatVersion: formatVersionSchema,
  blend: blendSchema,
  /** By id, for the heads that were fitted before the experts were recalibrated. */
  headScales: z.record(z.string(), headScaleSchema).optional(),
  /** Each expert's log-odds on the probes, by the framework that trained it. */
  probes: z.record(z.string(), z.array(z.number())),
  /** The SHA-256 of each file that the experts need. A head's id is the start of its own file's. */
  files: z.record(fileNameSchema, z.string()),
});

export type Manifest = z.infer<typeof manifestSchema>;

export function summaryOf(manifest: Manifest): BundleSummary {
  const { formatVersion, blend, headScales, probes, files, ...summary } = manifest;
  return { ...summary, id: shortId(digestOf(manifest)), expertsId: shortId(digestOf({ blend, files })) };
}
