import type { VNode } from 'preact';
import { call, storeKey } from '../api/client';
import { useAction } from '../api/hooks';
import type { Session } from '../api/session';
import { Field, Form, useTitle } from '../ui/elements';
import { Failed } from '../ui/states';

const REFUSED = 'This key is unknown, expired or revoked.';

export function SignInPage({ onSignedIn }: { onSignedIn(): void }): VNode {
  useTitle('Sign in');
  const action = useAction();
  const signIn = async (key: string): Promise<void> => {
    // Anything else cannot go into a header.
    if (!/^[!-~]+$/.test(key)) throw new Error(REFUSED);
    storeKey(key);
    if ((await call<Session>('session')).caller) return onSignedIn();
    storeKey(undefined);
    throw new Error(REFUSED);
  };
  return (
    <div class="card narrow">
      <h1>Sign in</h1>
      <p class="muted">Your key stays in this tab. What you read and export is logged under its name.</p>
      <Form layout="stack" onSubmit={({ key = '' }) => action.run(() => signIn(key))}>
        <Field label="API key">
          <input name="key" type="password" autocomplete="current-password" required autofocus />
        </Field>
        <Failed error={action.error} />
        <button class="primary">Sign in</button>
      </Form>
      <p class="muted small">
        An administrator makes keys with <code>consilium keys create</code>.
      </p>
    </div>
  );
}
