import { closeSync, existsSync, fsyncSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import type { PGlite } from '@electric-sql/pglite' with { 'resolution-mode': 'import' };

interface EmscriptenFiles {
  FS: { streams: ({ nfd?: number } | null)[] };
  NODEFS: { stream_ops: { fsync?: (stream: { nfd?: number }) => number } };
}

interface MainLoop {
  _PostgresMainLoopOnce(): void;
  _PostgresSendReadyForQueryIfNecessary(): void;
  stackRestore(): void;
}

/** The exit status by which PGlite's PostgreSQL reports an ordinary error, and goes on. */
const ERROR_STATUS = 100;

export interface Engine {
  readonly database: PGlite;
  /** After a crash, when `close` would write from a state that cannot be trusted. */
  abandon(): void;
}

const SETTINGS = [
  'fsync=on',
  // PGlite's fdatasync does nothing.
  'wal_sync_method=fsync',
  // A recycled segment would keep erased rows on disk.
  'wal_recycle=off',
  'wal_init_zero=off',
  // Every start fills them with zeros, and the operating system caches the files anyway.
  'shared_buffers=32MB',
];

/**
 * V8 optimises a WebAssembly function once it has run this much. At its own default, that work is two fifths of a short
 * command's CPU, and is never won back. What a long run keeps busy is still optimised.
 */
const OPTIMISE_AFTER_BYTES = 500_000_000;

export function delayWasmOptimising(): void {
  setFlagsFromString(`--wasm-tiering-budget=${OPTIMISE_AFTER_BYTES}`);
}

/** Opens PGlite so that a commit reaches the disk: left alone, it never calls fsync. The caller holds the folder's lock. */
export async function openEngine(dataDir: string): Promise<Engine> {
  delayWasmOptimising();
  const { PGlite } = await import('@electric-sql/pglite');
  const { NodeFS } = await import('@electric-sql/pglite/nodefs');

  let lastWords: string | undefined;
  let files: EmscriptenFiles | undefined;
  const abandon = (): void => {
    const descriptors = new Set(files?.FS.streams.splice(0).flatMap((stream) => stream?.nfd ?? []));
    descriptors.forEach((descriptor) => closeSync(descriptor));
  };

  class SyncedFiles extends NodeFS {
    override async init(
      ...args: Parameters<InstanceType<typeof NodeFS>['init']>
    ): ReturnType<InstanceType<typeof NodeFS>['init']> {
      const result = await super.init(...args);
      result.emscriptenOpts.printErr = (line: string): void => {
        lastWords = /(?:PANIC|FATAL): +(.*)/.exec(line)?.[1] ?? lastWords;
      };
      result.emscriptenOpts.preRun?.push((module) => {
        files = module as unknown as EmscriptenFiles;
        files.NODEFS.stream_ops.fsync = ({ nfd }): number => {
          if (nfd !== undefined) fsyncSync(nfd);
          return 0;
        };
      });
      return result;
    }
  }

  const folder = join(dataDir, 'log');
  const unfinished = join(dataDir, 'log.creating');
  if (existsSync(unfinished)) rmSync(folder, { recursive: true, force: true });
  if (!existsSync(folder)) {
    writeFileSync(unfinished, '');
    mkdirSync(folder, { mode: 0o700 });
  }
  const { exitCode } = process;
  try {
    const database = await PGlite.create({
      fs: new SyncedFiles(folder),
      startParams: [
        ...PGlite.defaultStartParams.filter((flag) => flag !== '-F'),
        ...SETTINGS.flatMap((setting) => ['-c', setting]),
      ],
    });
    failOnCrash(database.Module as unknown as MainLoop, () => lastWords);
    rmSync(unfinished, { force: true });
    return { database, abandon };
  } catch (error) {
    abandon();
    throw lastWords === undefined ? error : new Error(lastWords, { cause: error });
  } finally {
    // The WebAssembly runtime reports its own exits as the process's.
    process.exitCode = exitCode;
  }
}

/** PGlite swallows a crash, and calls the dead PostgreSQL again for ever. It calls the two others on its way there. */
function failOnCrash(postgres: MainLoop, lastWords: () => string | undefined): void {
  const runOnce = postgres._PostgresMainLoopOnce.bind(postgres);
  postgres._PostgresMainLoopOnce = (): void => {
    try {
      runOnce();
    } catch (error) {
      const { name, status } = error as { name?: string; status?: number };
      if (name === 'RuntimeError' || (name === 'ExitStatus' && status !== ERROR_STATUS)) {
        const refuse = (): never => {
          throw new Error(lastWords() ?? 'PostgreSQL has crashed', { cause: error });
        };
        postgres._PostgresMainLoopOnce =
          postgres.stackRestore =
          postgres._PostgresSendReadyForQueryIfNecessary =
            refuse;
      }
      throw error;
    }
  };
}
