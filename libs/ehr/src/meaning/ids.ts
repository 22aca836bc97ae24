import { digestOf, InputError } from '#engine';
import { LONGEST_ID } from '../pure/case';
import { clip } from '../pure/notes';

const IN_EXPONENT_FORM = /^(\d)[.,](\d+)E\+(\d+)$/i;

/** An id as it was before a data frame or a spreadsheet took it for a number: `1001.0`, `1.32539E+05`. */
export function plainId(text: string): string {
  if (!text.includes('.') && !text.includes(',')) return text;
  const [, first = '', rest = '', exponent] = IN_EXPONENT_FORM.exec(text) ?? [];
  return rest.length === Number(exponent) ? first + rest : text.replace(/^(\d+)[.,]0$/, '$1');
}

/** Such an id has lost digits, and may stand for several patients. */
export function refuseRoundedId(id: string): void {
  if (IN_EXPONENT_FORM.test(id)) {
    throw new InputError('A spreadsheet has rounded this id. Export the column as text, or pass the xlsx file');
  }
}

/** One that is too long ends in a digest, so that two never become one. It stays too long to name a case or a patient. */
export function boundedId(text: string): string {
  const id = clip(text, LONGEST_ID);
  return text.length > LONGEST_ID ? id + digestOf(text) : id;
}
