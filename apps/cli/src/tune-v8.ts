import { setFlagsFromString } from 'node:v8';

/**
 * V8 takes it that other cores are idle, and compiles on them freely. Here they run the models and the
 * database. A flag that Node was started with stays as it is.
 */
export function tuneV8(): void {
  const flags = [
    // The rules are many small functions, and inlining them all costs more than it wins back.
    '--max-inlined-bytecode-size-cumulative=100',
    // It waits four times as long to optimise a function. Later Nodes lack the flag.
    ...(process.version.startsWith('v20.') ? ['--interrupt-budget=300000'] : []),
  ];
  const isGiven = (flag: string): boolean => process.execArgv.some((given) => given.startsWith(flag.split('=')[0]!));
  for (const flag of flags) if (!isGiven(flag)) setFlagsFromString(flag);
}
