import type { VNode } from 'preact';
import { call } from '../api/client';
import { storeCredentials } from '../api/credentials';
import { useAction } from '../api/hooks';
import { type Session, useSession } from '../api/session';
import { beginSignOn } from '../api/sign-on';
import { Field, Form, useTitle } from '../ui/elements';
import { Failed } from '../ui/states';

const REFUSED = 'This key is unknown, expired or revoked.';

export function SignInPage({ failure, onSignedIn }: { failure?: Error; onSignedIn(): void }): VNode {
  useTitle('Sign in');
  const { signOn } = useSession();
  const action = useAction();
  const leaving = useAction();
  const signIn = async (key: string): Promise<void> => {
    // Anything else cannot go into a header.
    if (!/^[!-~]+$/.test(key)) throw new Error(REFUSED);
    storeCredentials({ bearer: key });
    if ((await call<Session>('session')).caller) return onSignedIn();
    storeCredentials(undefined);
    throw new Error(REFUSED);
  };
  return (
    <div class="card narrow">
      <h1>Sign in</h1>
      <p class="muted">You stay signed in only in this tab. What you read and export is logged under your name.</p>
      {signOn && (
        <div class="stack">
          <button type="button" class="primary" autofocus onClick={() => leaving.run(beginSignOn)}>
            Sign in with your hospital account
          </button>
          <Failed error={leaving.error ?? failure} />
          <p class="muted">Or use a key.</p>
        </div>
      )}
      <Form layout="stack" onSubmit={({ key = '' }) => action.run(() => signIn(key))}>
        <Field label="API key">
          <input name="key" type="password" autocomplete="current-password" required autofocus={!signOn} />
        </Field>
        <Failed error={action.error} />
        <button class={signOn ? undefined : 'primary'}>Sign in</button>
      </Form>
      <p class="muted small">An administrator can give you a key.</p>
    </div>
  );
}
