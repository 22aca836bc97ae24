export function utf16Of([a, b, c, d]: Uint8Array): 'utf-16le' | 'utf-16be' | undefined {
  if ((a === 0xff && b === 0xfe) || (a && b === 0 && c && d === 0)) return 'utf-16le';
  if ((a === 0xfe && b === 0xff) || (a === 0 && b && c === 0 && d)) return 'utf-16be';
  return undefined;
}

/** What is not UTF-8 is taken for Windows-1252, in which Excel saves `°` and `µ`. */
export function decodeBytes(bytes: Uint8Array): string {
  try {
    return new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(bytes);
  } catch {
    // Decoding as a stream avoids a shortcut in some Node releases, which reads Windows-1252 as Latin-1.
    return new TextDecoder('windows-1252').decode(bytes, { stream: true });
  }
}

/** A whole file as text, from UTF-8, UTF-16 or Windows-1252, without its byte order mark. */
export function decodeText(bytes: Uint8Array): string {
  const utf16 = utf16Of(bytes);
  return (utf16 ? new TextDecoder(utf16).decode(bytes) : decodeBytes(bytes)).replace(/^\uFEFF/, '');
}

/** YAML forbids indenting with tabs or no-break spaces, which editors and copied web pages bring all the same. */
export function withPlainSpaces(written: string): string {
  const text = written.replace(/\r\n?/g, '\n').replaceAll('\u00a0', ' ');
  // A tab stands for one level, which is as deep as the file's first line that is indented with spaces.
  const level = /^ +(?=[^\s#])/m.exec(text)?.[0] ?? '  ';
  return text.replace(/^[\t ]+/gm, (indent) => indent.replaceAll('\t', level));
}
