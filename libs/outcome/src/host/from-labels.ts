import type { Label, Labels } from '#ehr';
import { groupBy } from '#ehr/pure';
import { readCards } from '#event-log';
import type { ServedFigures } from '#mortality/rules';
import type { HasLog } from '#platform';
import type { StatedOutcome } from '../rules';

/**
 * A label file may name a stay by its encounter or its patient. Each recorded case takes its label as `eval` would
 * find it, and a label that fits none waits under its id.
 */
export async function outcomesFromLabels(host: HasLog, labels: Labels): Promise<StatedOutcome[]> {
  const { manager } = (await host.log()).dataSource;
  const rows = await Promise.all(['stay', 'mortality'].map((it) => readCards<Partial<ServedFigures>>(manager, it)));
  const outcomes = new Map<string, StatedOutcome[]>();
  const used = new Set<Label>();
  for (const ofCase of groupBy(rows.flat(), ({ caseId }) => caseId)) {
    const isShared = new Set(ofCase.flatMap(({ series }) => series ?? [])).size > 1;
    const own = new Map<string | undefined, StatedOutcome>();
    for (const { caseId, patientId, encounterId, fields } of ofCase) {
      const names = { patientId: patientId ?? undefined, encounterId: encounterId ?? undefined };
      const label = labels.find({ caseId, ...names, profile: fields?.profile });
      if (!label) continue;
      used.add(label);
      // A label that is found by a shared case id alone could be either patient's, and so names neither.
      const whose = isShared && label !== labels.find({ caseId }) ? names.patientId : undefined;
      own.set(whose, { caseId, died: label.died, ...(whose && { patientId: whose }) });
    }
    if (own.size > 0) outcomes.set(ofCase[0]!.caseId, [...own.values()]);
  }
  for (const { id, isOfPatient, label } of labels.listed()) {
    if (!used.has(label) && !outcomes.has(id))
      outcomes.set(id, [{ caseId: id, died: label.died, ...(isOfPatient && { patientId: id }) }]);
  }
  return [...outcomes.values()].flat();
}
