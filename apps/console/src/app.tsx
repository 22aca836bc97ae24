import type { VNode } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import { KEY_REFUSED } from './api/client';
import { storeCredentials, storedCredentials } from './api/credentials';
import { useGet } from './api/hooks';
import { may, type Session, SessionContext, useMay, useSession } from './api/session';
import { endSignOn } from './api/sign-on';
import { AuditPage } from './pages/audit';
import { DeliberationPage } from './pages/deliberation';
import { ListPage } from './pages/list';
import { OutcomesPage } from './pages/outcomes';
import { SignInPage } from './pages/sign-in';
import { StayPage } from './pages/stay';
import { SubmitPage } from './pages/submit';
import { WardPage } from './pages/ward';
import { href, type Route, useRoute } from './router';
import { forgetDrafts } from './ui/drafts';
import { Await, Empty, Loading } from './ui/states';
import { ThemePicker } from './ui/theme-picker';

export function App({ signOnFailure }: { signOnFailure?: Error }): VNode {
  const route = useRoute();
  const session = useGet<Session>('session');
  const section = useSection(route, session.data);
  const main = useRef<HTMLElement>(null);
  const signOut = (): void => {
    storeCredentials(undefined);
    session.reload();
  };
  useEffect(() => {
    addEventListener(KEY_REFUSED, signOut);
    return () => removeEventListener(KEY_REFUSED, signOut);
  });
  // A new page starts at its top, for the keyboard too.
  const page = [...route.path.slice(0, 2), route.query.cursor].join('/');
  const lastPage = useRef(page);
  useEffect(() => {
    if (lastPage.current === page) return;
    lastPage.current = page;
    main.current?.focus({ preventScroll: true });
    scrollTo(0, 0);
  }, [page]);

  return (
    <SessionContext.Provider value={session.data ?? { needsKey: true, maxBodyBytes: 0 }}>
      <header class="masthead">
        <button type="button" class="skip" onClick={() => main.current?.focus()}>
          Skip to content
        </button>
        <Masthead
          section={section}
          onSignOut={() => {
            const { isPerson } = storedCredentials() ?? {};
            forgetDrafts();
            signOut();
            if (isPerson) endSignOn().catch(() => undefined);
          }}
        />
      </header>
      <main ref={main} tabIndex={-1}>
        <Await loaded={session}>
          {({ caller }) =>
            caller ? (
              <Page section={section} route={route} />
            ) : (
              <SignInPage failure={signOnFailure} onSignedIn={session.reload} />
            )
          }
        </Await>
      </main>
      <footer class="colophon muted small">
        Consilium is decision support for research and audit. It is not a medical device.
      </footer>
    </SessionContext.Provider>
  );
}

/** The first page is the ward board while stays are open. Undefined until that is known. */
function useSection({ path, query }: Route, session: Session | undefined): string | undefined {
  const mayRead = may(session, 'read');
  const isFirst = path.length === 0 && Object.keys(query).length === 0;
  const open = useGet<{ rows: readonly unknown[] }>(isFirst && mayRead ? 'stays?limit=1' : undefined);
  if (open.loading) return undefined;
  if (isFirst && mayRead && open.data?.rows.length) return 'ward';
  return path[0] ?? (mayRead ? 'deliberations' : 'submit');
}

function Masthead({ section, onSignOut }: { section: string | undefined; onSignOut(): void }): VNode {
  const { needsKey, caller } = useSession();
  const mayRead = useMay('read');
  const isAdmin = useMay('admin');
  const sections = [
    { name: 'ward', label: 'Ward board', offered: mayRead },
    { name: 'deliberations', label: 'Deliberations', offered: mayRead },
    { name: 'outcomes', label: 'Outcomes', offered: mayRead },
    { name: 'submit', label: 'Submit cases', offered: useMay('submit') },
    { name: 'audit', label: 'Audit', offered: isAdmin },
  ];
  return (
    <div>
      <a class="brand" href={href([])}>
        <img src="icon.svg" alt="" width="26" height="26" />
        Consilium
      </a>
      <nav class="tabs" aria-label="Sections">
        {sections
          .filter(({ offered }) => offered)
          .map(({ name, label }) => (
            <a key={name} href={href([name])} aria-current={name === section ? 'page' : undefined}>
              {label}
            </a>
          ))}
      </nav>
      <div class="row push">
        {mayRead && !isAdmin && <a href={href(['audit'])}>Check an export</a>}
        {needsKey && caller && (
          <>
            <span class="muted">
              {caller.name.replace(/^sso:/, '')}
              {caller.wards && ` (${caller.wards.join(', ') || 'no ward'})`}
            </span>
            <button type="button" onClick={onSignOut}>
              Sign out
            </button>
          </>
        )}
        <ThemePicker />
      </div>
    </div>
  );
}

function Page({ section, route }: { section: string | undefined; route: Route }): VNode {
  const [, id, tab] = route.path;
  const { caseId } = route.query;
  if (useSession().caller?.roles.length === 0)
    return <Empty title="You have no role here">Ask an administrator to give you one, and then sign in again.</Empty>;
  if (section === undefined) return <Loading />;
  if (section === 'ward')
    return id === 'stay' && caseId ? <StayPage key={caseId} caseId={caseId} /> : <WardPage query={route.query} />;
  if (section === 'submit') return <SubmitPage />;
  if (section === 'outcomes') return <OutcomesPage query={route.query} />;
  if (section === 'audit') return <AuditPage />;
  if (section !== 'deliberations')
    return (
      <Empty title="There is no such page">
        <a href={href([])}>Go to the first page</a>
      </Empty>
    );
  return id ? <DeliberationPage key={id} id={id} tab={tab} query={route.query} /> : <ListPage query={route.query} />;
}
