import type { Label, Labels } from '#ehr';
import { readCards } from '#event-log';
import type { ServedFigures } from '#mortality/rules';
import type { HasLog } from '#platform';
import type { StatedOutcome } from '../rules';

/**
 * A label file may name a stay by its encounter or its patient. Each recorded case takes its label as `eval` would
 * find it, and a label that fits none waits for a case with its id.
 */
export async function outcomesFromLabels(host: HasLog, labels: Labels): Promise<StatedOutcome[]> {
  const { manager } = (await host.log()).dataSource;
  const outcomes = new Map<string, StatedOutcome>();
  const used = new Set<Label>();
  for (const workflow of ['stay', 'mortality']) {
    for (const { caseId, patientId, encounterId, fields } of await readCards<Partial<ServedFigures>>(
      manager,
      workflow,
    )) {
      const names = { patientId: patientId ?? undefined, encounterId: encounterId ?? undefined };
      const label = labels.find({ caseId, ...names, profile: fields?.profile });
      if (!label) continue;
      used.add(label);
      outcomes.set(caseId, { caseId, died: label.died });
    }
  }
  for (const { id, isOfPatient, label } of labels.listed()) {
    if (!used.has(label) && !outcomes.has(id))
      outcomes.set(id, { caseId: id, died: label.died, ...(isOfPatient && { patientId: id }) });
  }
  return [...outcomes.values()];
}
