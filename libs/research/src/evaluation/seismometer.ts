import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { csvLine } from '#ehr';
import { divisionsOf, type ScoredStay } from '#evaluation/pure';

export interface SeismometerModel {
  readonly name: string;
  readonly thresholds: readonly number[];
}

/** No erasure reaches an export, so it holds no real time. Seismometer needs only that the death follows the score. */
const [SCORED_AT, DIED_AT] = ['2000-01-01 00:00:00', '2000-01-02 00:00:00'];
const DEATH = 'Death in hospital';

const CONFIG = {
  other_info: {
    usage_config: 'usage_config.yml',
    prediction_definition: 'dictionary.yml',
    event_definition: 'dictionary.yml',
    info_dir: 'outputs',
    data_dir: '.',
    prediction_path: 'scores.csv',
    event_path: 'events.csv',
    metadata_path: 'metadata.json',
  },
};

const COLUMNS = [
  { name: 'Patient', dtype: 'object', definition: 'A running number, and no identifier' },
  { name: 'Stay', dtype: 'object', definition: 'A running number, and no identifier' },
  { name: 'Time', dtype: 'datetime64[ns]', definition: 'A placeholder, the same for every stay' },
  { name: 'Score', dtype: 'float64', definition: 'The risk of death in hospital' },
];

/** Writes a folder that Epic's seismometer opens, with one score for each stay. The folder must exist. */
export async function writeSeismometer(
  folder: string,
  stays: readonly ScoredStay[],
  model: SeismometerModel,
): Promise<void> {
  const divisions = divisionsOf(stays);
  const numbers = new Map([...new Set(stays.map(({ patient }) => patient))].map((patient, at) => [patient, at + 1]));
  const idsOf = ({ patient }: ScoredStay, index: number): number[] => [numbers.get(patient)!, index + 1];
  const columns = [...COLUMNS, ...divisions.map(({ title }) => ({ name: title, dtype: 'object' }))];
  const csv = (rows: readonly (readonly (string | number)[])[]): string => `${rows.map(csvLine).join('\n')}\n`;

  const files = {
    'config.yml': stringify(CONFIG),
    'usage_config.yml': stringify({
      data_usage: {
        entity_id: 'Patient',
        context_id: 'Stay',
        primary_output: 'Score',
        primary_target: DEATH,
        predict_time: 'Time',
        cohorts: divisions.map(({ title }) => ({ source: title })),
        events: [{ source: DEATH, usage: 'target' }],
      },
    }),
    'dictionary.yml': stringify({ predictions: columns, events: [{ name: DEATH, dtype: 'int' }] }),
    'metadata.json': `${JSON.stringify({ modelname: model.name, thresholds: model.thresholds })}\n`,
    'scores.csv': csv([
      columns.map(({ name }) => name),
      ...stays.map((stay, index) => [
        ...idsOf(stay, index),
        SCORED_AT,
        stay.risk,
        ...divisions.map(({ nameOf }) => nameOf(stay)),
      ]),
    ]),
    'events.csv': csv([
      ['Patient', 'Stay', 'Type', 'EventTime', 'Value'],
      ...stays.flatMap((stay, index) => (stay.died ? [[...idsOf(stay, index), DEATH, DIED_AT, 1]] : [])),
    ]),
  };
  for (const [name, text] of Object.entries(files)) await writeFile(join(folder, name), text);
}
