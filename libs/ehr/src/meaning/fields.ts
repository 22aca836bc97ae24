import { nameKey } from './terms';

/** What a column or a JSON key can be, other than a variable, with its usual names. Earlier names win. */
const NAMES = {
  case_id: 'case, record id, stay id, icustay id, icustay, stay, patientunitstayid, case no, case number',
  encounter_id: 'encounter, visit id, visit number, admission id, hadm id',
  patient_id: 'patient, subject id, subject, mrn',
  hour: 'hours, hours since admission, hour since admission, elapsed hours, time h, time hours, hour h, hrs',
  minute: 'minutes, minutes since admission, time min, time minutes',
  time: 'timestamp, datetime, charttime, observation time, observed at, measured at, recorded at, effective datetime',
  date: 'observation date',
  start_time: 'start, started, started at, start datetime',
  start_hour: '',
  end_time: 'end, ended, ended at, end datetime, stop time, stop, stopped at',
  end_hour: 'stop hour',
  variable:
    'parameter, variable name, itemid, loinc, loinc code, code, measurement, test, test name, observation, item, drug, drug name, medication, medication name',
  value:
    'result, result value, numeric value, valuenum, reading, value as number, numeric result, text value, value text, rate, dose',
  unit: 'units, uom, valueuom, unit of measure, rateuom, rate unit, rate units, dose unit, dose units',
  result_id: '',
  source: '',
  specimen: 'specimen type, sample type, fluid, material',
  status: 'result status, status description, mar action',
  age: 'age years, anchor age, age at admission',
  birth_date: 'date of birth, dob',
  sex: 'gender',
  care_unit: 'icu type, first careunit, icu',
  ward: 'ward name, nursing unit',
  bed: 'bed id, bed number, bed no',
  baseline_creatinine:
    'creatinine baseline, baseline creat, baseline cr, baseline creatinine mg dl, baseline creatinine umol l, baseline creatinine µmol l',
  chronic_dialysis: 'maintenance dialysis, dialysis dependent, long term dialysis',
  admitted_at: 'admitted, intime, icu admission, icu admission time, admission time, admission date, admission',
  discharged: '',
} as const;

export type Field = keyof typeof NAMES;
export const FIELDS = Object.keys(NAMES) as Field[];

const BY_NAME = new Map(
  FIELDS.flatMap((field) =>
    [field, ...NAMES[field].split(',')].filter(Boolean).map((name, rank) => [nameKey(name), { field, rank }] as const),
  ),
);

/** `rank` says how well the name fits: 0 is the field's own name. */
export function findField(name: string): { field: Field; rank: number } | undefined {
  return BY_NAME.get(nameKey(name));
}

const stemOf = (name: string): string | undefined => /^(rate|dose)/.exec(nameKey(name))?.[0];

/**
 * The name among `names` of the unit that goes with a value. A drug chart may have a rate in mL/h beside a dose in
 * mcg/min, and neither may borrow the other's unit.
 */
export function unitNameOf(valueName: string, names: readonly string[], usual: string | undefined): string | undefined {
  const stem = stemOf(valueName);
  if (stem === undefined) return usual;
  const own = names.find((name) => findField(name)?.field === 'unit' && stemOf(name) === stem);
  return own ?? (usual === undefined || stemOf(usual) === undefined ? usual : undefined);
}
