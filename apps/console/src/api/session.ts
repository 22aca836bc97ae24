import { createContext } from 'preact';
import { useContext } from 'preact/hooks';

type Role = 'submit' | 'read' | 'admin';

export interface Session {
  readonly needsKey: boolean;
  readonly signOn?: boolean;
  readonly caller?: { readonly name: string; readonly roles: readonly Role[]; readonly wards?: readonly string[] };
  readonly maxBodyBytes: number;
}

export const SessionContext = createContext<Session>({ needsKey: true, maxBodyBytes: 0 });

export const useSession = (): Session => useContext(SessionContext);

/** Whether to offer something. The gateway checks again. */
export function may(session: Session | undefined, ...needed: Role[]): boolean {
  const roles = session?.caller?.roles ?? [];
  // What needs `admin` reaches beyond any one ward.
  if (session?.caller?.wards && needed.includes('admin')) return false;
  return roles.includes('admin') || needed.every((role) => roles.includes(role));
}

export const useMay = (...needed: Role[]): boolean => may(useSession(), ...needed);
