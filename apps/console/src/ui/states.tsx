import type { ComponentChildren, VNode } from 'preact';
import type { Loaded } from '../api/hooks';
import { Notice } from './elements';

export function Empty({ title, children }: { title: string; children?: ComponentChildren }): VNode {
  return (
    <div class="state">
      <h2>{title}</h2>
      <p class="muted">{children}</p>
    </div>
  );
}

export function Loading({ label = 'Loading…' }: { label?: string }): VNode {
  return (
    <div class="state" role="status">
      <div class="spinner" />
      <span class="muted">{label}</span>
    </div>
  );
}

/** What a card says while the event that fills it has not happened. */
export function NotYet({ children }: { children: ComponentChildren }): VNode {
  return <p class="muted">{children}</p>;
}

export function Failed({ error }: { error: Error | undefined }): VNode | null {
  return error ? (
    <div role="alert">
      <Notice tone="danger">{error.message}</Notice>
    </div>
  ) : null;
}

/** Shows the data, or says truthfully why there is none. */
export function Await<Data>({
  loaded,
  children,
}: {
  loaded: Loaded<Data>;
  children(data: Data): ComponentChildren;
}): VNode {
  if (loaded.data !== undefined) return <>{children(loaded.data)}</>;
  if (!loaded.error) return <Loading />;
  return (
    <div class="state" role="alert">
      <h2>This could not be loaded</h2>
      <p class="muted">{loaded.error.message}</p>
      <button type="button" onClick={loaded.reload}>
        Try again
      </button>
    </div>
  );
}
