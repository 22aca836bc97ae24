import { gate } from '#test/stack';
import type { LocalStack } from '../../infra/stack/local-stack';
import { judge, type Verdict } from './checks';
import { planFaults, type Fault } from './faults';
import { readFindings, storyOf, type Findings } from './findings';
import { Hospital } from './hospital';
import { admit, type Patient } from './patients';
import type { ChaosPlan } from './plans';
import { Progress } from './progress';
import { sabotage } from './sabotage';
import { Site } from './site';

/** A fault waits for the results of the cases that came this many faults ago, so that the faults never outrun the work. */
const MOST_TURNS_AHEAD = 5;

const printFigure = ([name, value]: [string, number]) => console.log(`${name.padEnd(60)}${String(value).padStart(7)}`);

/** Plays a hospital's traffic while faults strike, prints what happened, and says whether all held. */
export async function runChaos(stack: LocalStack, plan: ChaosPlan): Promise<boolean> {
  const site = await Site.create(plan.roles);
  const held = await new Run(stack, site, plan).perform().finally(() => site.close());
  console.log(`chaos: ${held ? '1 passed, 0 failed' : '0 passed, 1 failed'}`);
  return held;
}

class Run {
  private readonly startedAt = Date.now();
  private readonly faults: Fault[];
  private readonly arrivals: Patient[][];
  private readonly patients: Patient[];
  private readonly progress: Progress;
  private readonly hospital: Hospital;
  private struck = 0;

  constructor(
    stack: LocalStack,
    private readonly site: Site,
    private readonly plan: ChaosPlan,
  ) {
    this.faults = planFaults(stack, site, plan.faults, plan.seed);
    // The last patients come once all is mended, and so under the new bundle.
    this.arrivals = admit(plan, this.faults.length + 1, plan.seed);
    this.patients = this.arrivals.flat();
    this.progress = new Progress(site.deployment);
    this.hospital = new Hospital(site, this.arrivals, this.progress.track);
  }

  async perform(): Promise<boolean> {
    this.say(`Chaos: ${this.patients.length} synthetic patients, ${this.faults.length} faults, seed ${this.plan.seed}`);
    await this.site.start();
    // What the checks find after a run that was given up helps to explain it.
    const hasEnded = await this.play().then(
      () => true,
      (error: unknown) => (console.log(error), false),
    );
    const found = await readFindings(this.site, this.patients);
    const held = this.report(found) && hasEnded;
    if (!held) await this.explain(found);
    return held && (!this.plan.provesChecks || this.proveChecks(found));
  }

  private async play(): Promise<void> {
    const { progress, hospital, site } = this;
    const underFault = new Set<object>();
    for (const [turn, fault] of this.faults.entries()) {
      const early = this.arrivals.slice(0, Math.max(0, turn - MOST_TURNS_AHEAD)).flat();
      const due = early.filter(({ route, isErased }) => route === 'cases' && !isErased).length;
      await progress.until('earlier work', ({ answered }) => answered >= due && !underFault.has(fault.target));
      // The model holds its answers until the blow has fallen, so that it falls on open work.
      const { open, opened } = gate();
      site.model.script.answer = () => opened.then(() => undefined);
      hospital.play(turn);
      const { running } = await progress.until('new work', ({ running }) => running > 0);
      this.say(`${++this.struck}. ${fault.name} (${running} open, ${site.model.inFlight} model calls in flight)`);
      underFault.add(fault.target);
      await fault.strike();
      open();
      const mended = fault.mend().then(() => underFault.delete(fault.target));
      if (fault.holdsOthers) await mended;
      else progress.track(mended);
    }
    await progress.until('the last faults to be mended', () => underFault.size === 0);
    for (let turn = this.faults.length; turn < hospital.turns; turn++) hospital.play(turn);
    await progress.settle();
    this.say('All is done.');
  }

  private report(found: Findings): boolean {
    const { hospital, site } = this;
    const verdict = Object.entries(this.judge(found));
    const figures = {
      'faults struck': this.struck,
      'messages acknowledged on cases': hospital.acknowledged.cases,
      'messages acknowledged on observations': hospital.acknowledged.observations,
      'messages acknowledged over MLLP': hospital.acknowledged.mllp,
      'erasures confirmed': hospital.erasedAt.size,
      'deliberations kept': found.deliberations.length,
      'extra copies of predictions on their topic': found.predictions.length - found.published.size,
      'requests at the webhook': site.receiver.attempts.length,
      'model calls': site.model.received,
    };
    Object.entries(figures).forEach(printFigure);
    for (const [check, offenders] of verdict) {
      printFigure([check, offenders.length]);
      if (offenders.length > 0) console.log(`  ${offenders.slice(0, 20).join(', ')}`);
    }
    return verdict.every(([, offenders]) => offenders.length === 0);
  }

  /** The servers go when the run ends, so whatever explains a failure is printed now. */
  private async explain(found: Findings): Promise<void> {
    const named = new Set(Object.values(this.judge(found)).flat());
    for (const { caseId } of this.patients.filter(({ caseId }) => named.has(caseId)).slice(0, 5))
      console.log(`--- ${caseId}\n${await storyOf(this.site, caseId)}`);
    for (const { name, log } of this.site.deployment.services) console.log(`--- ${name}\n${log.slice(-1500)}`);
  }

  private async proveChecks(found: Findings): Promise<boolean> {
    const planted = await sabotage(this.site, this.hospital, this.patients, found);
    await this.progress.settle();
    const verdict = this.judge(await readFindings(this.site, this.patients));
    const checks = Object.keys(verdict) as (keyof Verdict)[];
    const names = (check: keyof Verdict) => verdict[check].some((it) => RegExp(`\\b${planted[check]}\\b`).test(it));
    const blind = checks.filter((check) => !names(check));
    this.say(
      `${checks.length - blind.length} of ${checks.length} checks found the harm that was then done on purpose.`,
    );
    for (const check of blind) console.log(`  '${check}' missed ${planted[check]}, and named: ${verdict[check]}`);
    return blind.length === 0;
  }

  private judge(found: Findings): Verdict {
    return judge(this.patients, this.hospital.erasedAt, found);
  }

  private say(text: string): void {
    console.log(`${String(Math.round((Date.now() - this.startedAt) / 1000)).padStart(5)} s  ${text}`);
  }
}
