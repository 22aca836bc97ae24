import { ConsiliumError, InputError, type Workflow } from '#engine';
import { registration as boardLabels } from '../board/labels-registration';
import { registration as board } from '../board/registration';
import { registration as diagnosis } from '../diagnosis/registration';
import { registration as stay } from '../live/registration';
import { registration as mortality } from '../mortality/registration';
import type { WorkflowRegistration } from './registration';

export class WorkflowRegistry {
  private readonly registrations = new Map<string, WorkflowRegistration>();

  constructor(registrations: readonly WorkflowRegistration[]) {
    registrations.forEach((registration) => this.register(registration));
  }

  register(registration: WorkflowRegistration): void {
    this.registrations.set(newest(registration).name, registration);
  }

  get names(): string[] {
    return [...this.registrations.keys()];
  }

  /** Those that lists show unless another is asked for. */
  get listedNames(): string[] {
    return this.names.filter((name) => this.get(name).listed !== false);
  }

  get(name: string): WorkflowRegistration {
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

  /** Each stage of any version, with the event types that wake it. */
  stages(): Record<string, string[]> {
    const stages: Record<string, string[]> = {};
    for (const workflow of [...this.registrations.values()].flatMap(({ versions }) => versions)) {
      for (const [stage, types] of Object.entries(workflow.stages))
        stages[stage] = [...new Set([...(stages[stage] ?? []), ...types])];
    }
    return stages;
  }
}

function newest({ versions }: WorkflowRegistration): Workflow {
  return versions.at(-1) as Workflow;
}

export const workflows = new WorkflowRegistry([mortality, stay, diagnosis, board, boardLabels]);
