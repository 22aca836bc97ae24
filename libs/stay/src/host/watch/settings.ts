import { z } from 'zod';
import { sectionOf, type Host } from '#platform';

/** A message that belongs to no listed source counts under the way by which it came. */
const WAYS_IN = ['http', 'kafka', 'mllp'] as const;
export type WayIn = (typeof WAYS_IN)[number];

/** The header of a request or a Kafka message that names a listed source. */
export const SOURCE_HEADER = 'consilium-source';

const MOST_SOURCES = 50;
const minutes = z.number().min(0);

const sourceSchema = z.strictObject({
  application: z.string().min(1).optional().describe('HL7 messages with this name in MSH-3 are from this source.'),
  facility: z.string().min(1).optional().describe('The same for MSH-4. Where both are given, both must fit.'),
  silentMinutes: minutes.default(30).describe('How long it may send nothing before an alert. 0 means for ever.'),
  lateMinutes: minutes.default(60).describe('The median delay that raises an alert. 0 means none.'),
});
export type Source = z.infer<typeof sourceSchema>;

export const FEED_SETTINGS = {
  name: 'feed',
  schema: z.strictObject({
    sources: z
      .record(z.string(), sourceSchema)
      .refine(
        (sources) => Object.keys(sources).every((name) => /^[a-z][\w-]{0,31}$/i.test(name)),
        "a source's name has up to 32 letters, digits, _ and -, and starts with a letter",
      )
      .refine((sources) => Object.keys(sources).length <= MOST_SOURCES, `must list at most ${MOST_SOURCES} sources`)
      .default({})
      .describe(
        'The systems that feed live stays, each watched under its name. `http`, `kafka` and `mllp` take the rest.',
      ),
  }),
};

export const listedSources = ({ settings }: Pick<Host, 'settings'>): ReadonlyMap<string, Source> =>
  new Map(Object.entries(sectionOf(settings, FEED_SETTINGS).sources));

/** The listed sources, and the ways in. */
export const allSources = (host: Pick<Host, 'settings'>): ReadonlyMap<string, Source> =>
  new Map([...WAYS_IN.map((way) => [way, sourceSchema.parse({})] as const), ...listedSources(host)]);
