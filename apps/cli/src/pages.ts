const PAGE_SIZE = 1000;

interface Page {
  readonly rows: readonly unknown[];
  readonly nextCursor?: string;
}

/** Hands `take` a list's pages, up to `limit` rows in all. Returns whether there are more. */
export async function forEachPage<Read extends Page>(
  read: (page: { cursor?: string; limit: number }) => Promise<Read>,
  limit: number,
  take: (rows: Read['rows']) => unknown,
): Promise<boolean> {
  let left = limit;
  let cursor: string | undefined;
  do {
    const page = await read({ cursor, limit: Math.min(left, PAGE_SIZE) });
    await take(page.rows);
    left -= page.rows.length;
    cursor = page.nextCursor;
  } while (cursor && left > 0);
  return cursor !== undefined;
}
