import { X509Certificate } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { isIPv4 } from 'node:net';
import { createSecureContext } from 'node:tls';
import { messageOf, UsageError } from '#engine';

/** Whether a name or address, with or without an IPv6 address's brackets, means this machine alone. */
export function isLoopback(host: string): boolean {
  const name = host.toLowerCase().replace(/^\[(.*)\]$/, '$1');
  return name === 'localhost' || name === '::1' || (isIPv4(name) && name.startsWith('127.'));
}

export interface Tls {
  readonly cert: Buffer;
  readonly key: Buffer;
  /** Who must have signed a client's certificate. */
  readonly ca?: Buffer;
}

/** Reads the PEM files that a section of the settings names. Undefined where it names none. */
export function readTls(
  section: string,
  { tlsCert, tlsKey, tlsClientCa }: Partial<Record<'tlsCert' | 'tlsKey' | 'tlsClientCa', string>>,
): Tls | undefined {
  if ((tlsCert ?? tlsKey ?? tlsClientCa) === undefined) return undefined;
  let culprit = `${section}.tlsCert and ${section}.tlsKey`;
  if (tlsCert === undefined || tlsKey === undefined) throw new UsageError(`TLS needs both ${culprit}.`);
  try {
    const tls = { cert: readFileSync(tlsCert), key: readFileSync(tlsKey) };
    createSecureContext(tls);
    if (tlsClientCa === undefined) return tls;
    culprit = `${section}.tlsClientCa`;
    const ca = readFileSync(tlsClientCa);
    // TLS would take any file, and then refuse every client.
    new X509Certificate(ca);
    return { ...tls, ca };
  } catch (error) {
    throw new UsageError(`${culprit} cannot be used: ${messageOf(error)}`);
  }
}
