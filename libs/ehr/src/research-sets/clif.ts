import type { Mapping } from '../meaning/mapping';
import { careUnitOf } from '../meaning/profile';
import { nameKey } from '../meaning/terms';
import { CARE_UNITS } from '../pure/case';
import { append } from '../pure/group-by';
import { CLIF_EVENTS } from './clif-events';
import { dayOf, sexOf } from './facts';
import type { Layout, Stay, StayIndex } from './layout';

interface Bed {
  readonly start: number;
  end?: number;
  readonly careUnit?: string;
}

interface Hospitalization extends Pick<Stay, 'hospitalStart' | 'died'> {
  readonly patientId?: string;
  readonly age?: number;
}

/** The standard type of unit decides. The site's own name helps where the type is a general one. */
function unitOf(type: string, name: string): string | undefined {
  const units = [type.replace(/^cardiac_icu$/i, 'coronary'), name].filter(Boolean).map(careUnitOf);
  return units.find((unit) => CARE_UNITS.some((known) => known === unit)) ?? units[0];
}

/** A move from one ICU bed straight to another is the same stay. */
function joinAdjoining(beds: Bed[]): Bed[] {
  const stays: Bed[] = [];
  for (const bed of beds.sort((a, b) => a.start - b.start)) {
    const last = stays.at(-1);
    if (!last || bed.start > (last.end ?? Infinity)) stays.push({ ...bed });
    else last.end = bed.end === undefined ? undefined : Math.max(last.end ?? bed.end, bed.end);
  }
  return stays;
}

class ClifIndex implements StayIndex {
  readonly unusable: number[] = [];
  private readonly beds = new Map<string, Bed[]>();
  private readonly hospitalizations = new Map<string, Hospitalization>();
  private readonly patients = new Map<string, Pick<Stay['profile'], 'sex' | 'birthDate'>>();

  constructor(private readonly mapping: Mapping) {}

  readonly tables: StayIndex['tables'] = {
    clif_adt: {
      columns: {
        required: { encounter: 'hospitalization_id', start: 'in_dttm', end: 'out_dttm', category: 'location_category' },
        optional: { type: 'location_type', name: 'location_name' },
      },
      visit: (row) => {
        const [encounter, name] = [row.id('encounter'), row.stated('name')];
        if (nameKey(row.text('category')) !== 'icu' && !this.mapping.icu.has(nameKey(name))) return;
        const start = row.time('start');
        if (row.isBroken || encounter === '' || start === undefined) return void this.unusable.push(row.line);
        const bed = { start, end: row.time('end'), careUnit: unitOf(row.stated('type'), name) };
        append(this.beds, encounter, bed);
      },
    },
    clif_hospitalization: {
      gives: 'age and sex',
      columns: {
        required: { encounter: 'hospitalization_id', patient: 'patient_id' },
        optional: { start: 'admission_dttm', age: 'age_at_admission', discharge: 'discharge_category' },
      },
      visit: (row) => {
        const [discharge, age] = [nameKey(row.stated('discharge')), row.number('age')];
        this.hospitalizations.set(row.id('encounter'), {
          patientId: row.id('patient') || undefined,
          age: Number.isNaN(age) ? undefined : age,
          hospitalStart: row.time('start'),
          died: row.isBroken || /^(stilladmitted)?$/.test(discharge) ? undefined : discharge === 'expired',
        });
      },
    },
    // Its `death_dttm` may be a date alone, so only the bed's own times end a stay.
    clif_patient: {
      gives: 'sex',
      columns: {
        required: { patient: 'patient_id', sex: 'sex_category' },
        optional: { born: 'birth_date' },
      },
      visit: (row) => {
        const patient = { sex: sexOf(row.text('sex')), birthDate: dayOf(row.time('born')) };
        this.patients.set(row.id('patient'), patient);
      },
    },
  };

  stays(): Stay[] {
    return [...this.beds].flatMap(([encounterId, beds]) => {
      const { patientId, age, hospitalStart, died } = this.hospitalizations.get(encounterId) ?? {};
      const patient = patientId ? this.patients.get(patientId) : undefined;
      return joinAdjoining(beds).map(({ start, end, careUnit }, index) => ({
        profile: { caseId: `${encounterId}_icu${index + 1}`, patientId, encounterId, age, careUnit, ...patient },
        ...{ start, end, hospitalStart, died },
      }));
    });
  }
}

/** The Common Longitudinal ICU data Format, version 2. */
export const CLIF: Layout = {
  format: 'clif',
  title: 'CLIF',
  staysTable: 'clif_adt',
  outcomeColumn: 'discharge_category of clif_hospitalization',
  isZoned: true,
  events: CLIF_EVENTS,
  publishes: (name) => name.startsWith('clif_'),
  isCertain: () => true,
  newIndex: (mapping) => new ClifIndex(mapping),
};
