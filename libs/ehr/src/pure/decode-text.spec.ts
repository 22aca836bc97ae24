import { decodeText } from './decode-text';

it('reads the quotation marks and dashes of Windows-1252, which Latin-1 lacks', () => {
  expect(decodeText(Buffer.from('Crohn\x92s, 37\x9638 \xb0C', 'latin1'))).toBe('Crohn’s, 37–38 °C');
});
