export const ROLES = ['submit', 'read', 'admin'] as const;
export type Role = (typeof ROLES)[number];

/** Who made a request. The name goes into the access log and into reviews. */
export interface Caller {
  readonly name: string;
  readonly roles: readonly Role[];
  /** Present for a person who may see only these wards. */
  readonly wards?: readonly string[];
}

export const LOCAL_CALLER: Caller = { name: '(local)', roles: ['admin'] };
