import type { QueryRunner } from 'typeorm';

/** Lists can go by risk. A deliberation has none until its end, so its earlier writes do not touch the index. */
export async function addRiskOrder(runner: QueryRunner): Promise<void> {
  await runner.query('CREATE INDEX streams_by_risk ON streams (risk, position) WHERE risk IS NOT NULL');
}
