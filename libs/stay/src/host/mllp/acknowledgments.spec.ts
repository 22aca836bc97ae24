import { acknowledgment, codesFor } from './acknowledgments';
import { MessageHeader } from './message-header';

const headerOf = (text: string) => MessageHeader.of(Buffer.from(text, 'latin1'))!;
const msh = (rest: string, type = 'ORU^R01') => `MSH|^~\\&|LAB|H|CON|ICU|20260301||${type}|42|P|2.5|||${rest}`;

it.each([
  ['|', 'AA', 'AE', 'AR'],
  ['USA|', 'AA', 'AE', 'AR'],
  ['AL|NE', 'CA', 'CE', 'CR'],
  ['AL|', 'CA', 'CE', 'CR'],
  ['AL|AL', 'CA AA', 'CE', 'CR'],
  ['AL|ER', 'CA', 'CE', 'CR'],
  ['NE|AL', 'AA', 'AE', 'AR'],
  ['ER|SU', 'AA', 'CE', 'CR'],
  ['SU|ER', 'CA', 'AE', 'AR'],
  ['NE|NE', '', '', ''],
])('answers MSH-15 and 16 of %s with %s, %s and %s', (asked, ...expected) => {
  const failures = [undefined, { isPassing: false }, { isPassing: true }];
  expect(failures.map((failure) => codesFor(headerOf(msh(asked)), failure).join(' '))).toEqual(expected);
});

it('never acknowledges an acknowledgment', () => {
  expect(codesFor(headerOf(msh('', 'ACK^R01')))).toEqual([]);
});

it("answers in the sender's delimiters and bytes, and keeps a cause from adding fields or segments", () => {
  const header = headerOf('MSH#*~!&#LAB#K\xf6ln#CON#ICU#20260301##ORU*R01#4!F!2#P#2.5######8859/1');
  const failure = { isPassing: false, condition: 207, cause: 'a#b*c!\r\x1c\rMSA#AA é' } as const;
  expect(acknowledgment(header, 'AE', failure).toString('latin1').split('\r')).toEqual([
    expect.stringMatching(/^MSH#\*~!&#CON#ICU#LAB#K\xf6ln#\d{14}\+0000##ACK\*R01\*ACK#\w{20}#P#2.5######8859\/1$/),
    'MSA#AE#4!F!2#a!F!b!S!c!E!???MSA!F!AA ?',
    'ERR###207*Application internal error*HL70357#E####a!F!b!S!c!E!???MSA!F!AA ?',
    '',
  ]);
});

describe('MSH-18', () => {
  function read(set: string, hex: string) {
    const bytes = Buffer.concat([Buffer.from(`${msh(`|||${set}`)}\rNTE|`), Buffer.from(hex, 'hex')]);
    return MessageHeader.of(bytes)!.toUtf8(bytes).toString().split('NTE|')[1];
  }

  it.each([
    ['8859/1', 'b5', 'µ'],
    ['8859/2', 'a3f364bc', 'Łódź'],
    ['8859/5', 'c0b5b0', 'РЕА'],
    ['8859/15', 'a4', '€'],
    ['UNICODE UTF-8', 'c2b5', 'µ'],
    ['', 'c2b5', 'µ'],
    ['GB 18030-2000', 'd6d8d6a2', '重症'],
    // The second byte of each of these two is the field separator.
    ['BIG-5', 'b07c', '院'],
    ['~ISO IR87', '1b2442467c1b2842', '日'],
    ['KLINGON', '41', 'A'],
  ])('reads %s', (set, hex, text) => expect(read(set, hex)).toBe(text));

  it('refuses what it cannot read', () => {
    expect(() => read('CNS 11643-1992', 'c4a1')).toThrow('CNS 11643-1992, is not supported');
    expect(() => read('UNICODE UTF-8', 'b5')).toThrow('cannot be read as UNICODE UTF-8');
  });
});
