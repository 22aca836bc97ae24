import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { SPLIT_FILE } from '#experts';

/** False where the folder holds baselines alone, or nothing yet. */
export const holdsBundle = (folder: string): boolean => existsSync(join(folder, SPLIT_FILE));
