import type { Bounded } from './samples';

/** The terminal and the HTML page show the same sections. */
export interface Section {
  readonly title: string;
  readonly notes: readonly string[];
  /** The first row is the header. */
  readonly rows: readonly (readonly string[])[];
}

export const UNDEFINED = '-';

export const fixed = (value: number, decimals = 3): string =>
  Number.isFinite(value) ? value.toFixed(decimals) : UNDEFINED;

export const signed = (value: number, decimals = 3): string =>
  Number.isFinite(value) ? `${value < 0 ? '-' : '+'}${Math.abs(value).toFixed(decimals)}` : UNDEFINED;

export const percent = (share: number): string => (Number.isFinite(share) ? `${fixed(share * 100, 1)}%` : UNDEFINED);

export function interval({ value, low, high }: Bounded, decimals = 3): string {
  if (!Number.isFinite(value)) return UNDEFINED;
  return `${fixed(value, decimals)} (${fixed(low, decimals)}${low < 0 ? ' to ' : '-'}${fixed(high, decimals)})`;
}

export function signedInterval({ value, low, high }: Bounded, decimals = 3): string {
  if (!Number.isFinite(value)) return UNDEFINED;
  return `${signed(value, decimals)} (${signed(low, decimals)}, ${signed(high, decimals)})`;
}

export function percentInterval({ value, low, high }: Bounded): string {
  return Number.isFinite(value) ? `${percent(value)} (${fixed(low * 100, 1)}-${fixed(high * 100, 1)})` : UNDEFINED;
}
