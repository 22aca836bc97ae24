/** How far finished results may run ahead of a slow one, as a multiple of the limit. */
const READ_AHEAD = 8;

/** Maps with at most `limit` calls at once, and yields in the source's order, each as soon as its turn has come. */
export async function* mapConcurrently<Item, Mapped>(
  source: Iterable<Item> | AsyncIterable<Item>,
  limit: number,
  map: (item: Item) => Promise<Mapped>,
): AsyncGenerator<Mapped> {
  const results: Promise<Mapped>[] = [];
  const waiters: (() => void)[] = [];
  const changed = (): Promise<void> => new Promise((resolve) => waiters.push(resolve));
  const notify = (): void => waiters.splice(0).forEach((wake) => wake());
  let running = 0;
  let reading = true;
  let abandoned = false;

  const release = (): void => {
    running--;
    notify();
  };
  const read = async (): Promise<void> => {
    try {
      for await (const item of source) {
        while (!abandoned && (running >= limit || results.length >= limit * READ_AHEAD)) await changed();
        if (abandoned) return;
        running++;
        const result = map(item);
        result.then(release, release);
        results.push(result);
        notify();
      }
    } finally {
      reading = false;
      notify();
    }
  };
  const reader = read();
  // A failing source is reported after the results that it did give.
  reader.catch(() => undefined);

  try {
    while (reading || results.length > 0) {
      const next = results.shift();
      if (next) {
        notify();
        yield await next;
      } else await changed();
    }
    await reader;
  } finally {
    abandoned = true;
    notify();
  }
}
