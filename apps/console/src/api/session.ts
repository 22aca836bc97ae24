import { createContext } from 'preact';
import { useContext } from 'preact/hooks';

type Role = 'submit' | 'read' | 'admin';

export interface Session {
  readonly needsKey: boolean;
  readonly caller?: { readonly name: string; readonly roles: readonly Role[] };
  readonly maxBodyBytes: number;
}

export const SessionContext = createContext<Session>({ needsKey: true, maxBodyBytes: 0 });

export const useSession = (): Session => useContext(SessionContext);

/** Whether to offer something. The gateway checks again. */
export function useMay(...needed: Role[]): boolean {
  const roles = useSession().caller?.roles ?? [];
  return roles.includes('admin') || needed.every((role) => roles.includes(role));
}
