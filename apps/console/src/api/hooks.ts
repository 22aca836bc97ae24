import { useEffect, useRef, useState } from 'preact/hooks';
import type { RecordedEvent } from '#engine';
import { ApiError, call, listen } from './client';

const RECONNECT_MILLISECONDS = 2000;

/** While a new path loads, `data` is still that of the last one, so that the page does not flash. */
export interface Loaded<Data> {
  readonly data?: Data;
  readonly error?: Error;
  readonly loading: boolean;
  reload(): void;
}

interface Outcome<Data> {
  readonly request?: string;
  readonly data?: Data;
  readonly error?: Error;
}

/** Gets `path`, and again whenever it or `version` changes. */
export function useGet<Data>(path: string | undefined, version?: string | number): Loaded<Data> {
  const [outcome, setOutcome] = useState<Outcome<Data>>({});
  const [attempt, setAttempt] = useState(0);
  const request = `${path} ${version} ${attempt}`;
  useEffect(() => {
    if (path === undefined) return undefined;
    const abort = new AbortController();
    call<Data>(path, { signal: abort.signal }).then(
      (data) => abort.signal.aborted || setOutcome({ request, data }),
      (error: Error) => abort.signal.aborted || setOutcome({ request, error }),
    );
    return () => abort.abort();
  }, [request]);
  const loading = path !== undefined && outcome.request !== request;
  return {
    data: outcome.data,
    error: loading ? undefined : outcome.error,
    loading,
    reload: () => setAttempt(attempt + 1),
  };
}

/** Gets `path` again and again, for what the gateway does not stream. A tab in the background rests. */
export function usePolled<Data>(path: string | undefined, milliseconds: number): Loaded<Data> {
  const loaded = useGet<Data>(path);
  const visible = usePageVisible();
  useEffect(() => {
    const timer =
      loaded.loading || !visible || path === undefined ? undefined : setTimeout(loaded.reload, milliseconds);
    return () => clearTimeout(timer);
  }, [loaded.loading, visible, path]);
  return loaded;
}

/** The latest of a stream that sends the whole of something whenever it changes. */
export function useLive<Data>(path: string): Loaded<Data> {
  return useStream<Data, Data>(
    path,
    () => path,
    (_, latest) => latest,
  );
}

/** A deliberation's events, past and live. */
export function useEvents(id: string): Loaded<readonly RecordedEvent[]> {
  return useStream<readonly RecordedEvent[], RecordedEvent>(
    id,
    (known) => `deliberations/${id}/events?after=${known?.length ?? 0}`,
    (known = [], event) => [...known, event],
  );
}

/** Folds server-sent events, and reconnects by itself. Another `subject` starts afresh. */
function useStream<Data, Message>(
  subject: string,
  pathAfter: (known: Data | undefined) => string,
  fold: (known: Data | undefined, message: Message) => Data,
): Loaded<Data> {
  const [outcome, setOutcome] = useState<Outcome<Data>>({});
  const [attempt, setAttempt] = useState(0);
  const visible = usePageVisible();
  useEffect(() => {
    if (!visible) return undefined;
    const abort = new AbortController();
    let data = outcome.request === subject ? outcome.data : undefined;
    let timer: number | undefined;
    const show = (error?: Error): void => {
      if (!abort.signal.aborted && (data !== undefined || error)) setOutcome({ request: subject, data, error });
    };
    const interrupted = (error?: unknown): void => {
      if (abort.signal.aborted) return;
      const refused = error instanceof ApiError && error.status >= 400 && error.status < 500 && error.status !== 429;
      if (refused) data = undefined;
      else timer = window.setTimeout(() => setAttempt(attempt + 1), RECONNECT_MILLISECONDS);
      show(error instanceof ApiError ? error : new ApiError(0, 'The connection to the gateway was lost.'));
    };
    const onMessages = (messages: readonly Message[]): void => {
      for (const message of messages) data = fold(data, message);
      show();
    };
    listen(pathAfter(data), abort.signal, onMessages).then(() => interrupted(), interrupted);
    return () => {
      abort.abort();
      clearTimeout(timer);
    };
  }, [subject, attempt, visible]);
  const loading = outcome.request !== subject;
  return {
    data: outcome.data,
    error: loading ? undefined : outcome.error,
    loading,
    reload: () => setAttempt(attempt + 1),
  };
}

/** A browser allows six connections to a host, so tabs in the background give theirs up. */
function usePageVisible(): boolean {
  const [visible, setVisible] = useState(!document.hidden);
  useEffect(() => {
    const update = (): void => setVisible(!document.hidden);
    document.addEventListener('visibilitychange', update);
    return () => document.removeEventListener('visibilitychange', update);
  }, []);
  return visible;
}

export interface Action<Answer> {
  readonly answer?: Answer;
  readonly error?: Error;
  readonly busy: boolean;
  run(work: () => Promise<Answer>): void;
}

/** Something that the user sets off. A second click while it runs does nothing. */
export function useAction<Answer = unknown>(): Action<Answer> {
  const [outcome, setOutcome] = useState<Omit<Action<Answer>, 'run'>>({ busy: false });
  const running = useRef(false);
  const run = (work: () => Promise<Answer>): void => {
    if (running.current) return;
    running.current = true;
    setOutcome({ busy: true });
    void work()
      .then(
        (answer) => setOutcome({ answer, busy: false }),
        (error: Error) => setOutcome({ error, busy: false }),
      )
      .finally(() => (running.current = false));
  };
  return { ...outcome, run };
}
