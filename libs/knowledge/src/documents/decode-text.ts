import { isUtf8 } from 'node:buffer';
import { InputError } from '#engine';

const DECLARED_ENCODING = /<(?:\?xml|meta)[^>]*(?:encoding|charset)=["']?([\w-]+)/i;

function encodingOf(bytes: Uint8Array): string {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return 'utf-16le';
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return 'utf-16be';
  if (bytes[0] && !bytes[1] && bytes[2] && bytes[3] === 0) return 'utf-16le';
  if (isUtf8(bytes)) return 'utf-8';
  const declared = DECLARED_ENCODING.exec(Buffer.from(bytes.subarray(0, 2048)).toString('latin1'))?.[1];
  return declared && !/^utf/i.test(declared) ? declared : 'windows-1252';
}

/** Text as editors save it: UTF-8, UTF-16, a declared encoding, or else Windows' own. Lines end in a line feed. */
export function decodeText(bytes: Uint8Array): string {
  // Decoding as a stream avoids a shortcut in some Node releases, which reads windows-1252 as Latin-1.
  const text = new TextDecoder(encodingOf(bytes)).decode(bytes, { stream: true });
  if (text.includes('\0')) throw new InputError('it is binary, and not text');
  return text.replace(/\r\n?/g, '\n');
}
