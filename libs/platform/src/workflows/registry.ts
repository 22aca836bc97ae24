import { ConsiliumError, InputError, withoutUndefined, type Deliberation, type Workflow } from '#engine';
import { storedNames, type StoredNames } from '#event-log';
import type { Report } from '../report/report';
import { withStanding } from '../report/standing';
import type { DeliberationView, Result } from '../views';
import type { WorkflowDefinition } from './definition';

export class WorkflowRegistry<Entry extends WorkflowDefinition = WorkflowDefinition> {
  private readonly registrations: ReadonlyMap<string, Entry>;

  constructor(readonly all: readonly Entry[]) {
    this.registrations = new Map(all.map((entry) => [newest(entry).name, entry]));
  }

  /** The first, which takes the cases that name no workflow. */
  get defaultName(): string {
    return this.names[0] as string;
  }

  get names(): string[] {
    return [...this.registrations.keys()];
  }

  /** Those that lists show unless another is asked for. */
  get listedNames(): string[] {
    return this.names.filter((name) => this.get(name).listed !== false);
  }

  /** Those whose streams a case's id can stand for. */
  get deliberatingNames(): string[] {
    return this.names.filter((name) => !this.get(name).annotates);
  }

  get(name: string): Entry {
    const registration = this.registrations.get(name);
    if (!registration) throw new InputError(`unknown workflow '${name}'. Known: ${this.names.join(', ')}.`);
    return registration;
  }

  /** The version that new deliberations use. */
  current(name: string): Workflow {
    return newest(this.get(name));
  }

  version(name: string, version: number): Workflow {
    const workflow = this.registrations.get(name)?.versions.find((candidate) => candidate.version === version);
    if (!workflow) throw new ConsiliumError(`this release does not have version ${version} of the ${name} workflow`);
    return workflow as Workflow;
  }

  resultOf(view: DeliberationView): Result {
    const { id, opening, status, failure, standing, delay } = view;
    const identity = { caseId: opening.subject.caseId, deliberationId: id, status };
    const error = failure && `${failure.step}: ${failure.cause}`;
    // The identity comes first for the reader's eye, and last so that nothing replaces it.
    const { forkOf, purpose } = opening;
    return {
      ...identity,
      ...this.get(opening.workflow).result(view),
      ...identity,
      ...standing,
      ...(delay && { delay }),
      forkOf,
      purpose,
      error,
    };
  }

  reportOf(view: DeliberationView): Report {
    return withStanding(this.get(view.opening.workflow).report(view), view);
  }

  namesOf({ opening: { workflow, subject }, state }: Deliberation): StoredNames {
    return storedNames({ ...subject, ...withoutUndefined({ ...this.get(workflow).patient?.(state) }) });
  }

  /** Each stage of any version, with the event types that wake it. */
  stages(): Record<string, string[]> {
    const stages: Record<string, string[]> = {};
    for (const workflow of this.all.flatMap(({ versions }) => versions)) {
      for (const [stage, types] of Object.entries(workflow.stages))
        stages[stage] = [...new Set([...(stages[stage] ?? []), ...types])];
    }
    return stages;
  }
}

function newest({ versions }: WorkflowDefinition): Workflow {
  return versions.at(-1) as Workflow;
}
