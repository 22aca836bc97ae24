import type { MigrationInterface, QueryRunner } from 'typeorm';
import { extendAccesses } from './accesses';
import { addArchives } from './archives';
import { addCurrentResults } from './current-results';
import { addDeliveries } from './deliveries';
import { addFeedSources } from './feed-sources';
import { listOverrides } from './overrides';
import { addPacking } from './packing';
import { addPatients } from './patients';
import { addPresence } from './presence';
import { addPurposes } from './purposes';
import { addRiskOrder } from './risk-order';
import { addSharedFiles } from './shared-files';

/** They run in this order, in one transaction. A new table also needs its privileges in `grants.ts`. */
const PARTS: readonly ((runner: QueryRunner) => Promise<void>)[] = [
  addPurposes,
  addPatients,
  addCurrentResults,
  addDeliveries,
  listOverrides,
  extendAccesses,
  addArchives,
  addPresence,
  addRiskOrder,
  addSharedFiles,
  addPacking,
  addFeedSources,
];

/** Format 2 of the log. It changes no event, so whatever verified before verifies after. */
export class ExtendLog1798329600000 implements MigrationInterface {
  readonly name = 'ExtendLog1798329600000';

  async up(runner: QueryRunner): Promise<void> {
    for (const part of PARTS) await part(runner);
  }

  down(): Promise<void> {
    return Promise.reject(new Error('format 2 of the log cannot be undone: restore a backup'));
  }
}
