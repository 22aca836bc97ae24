import { fieldOf, MllpSender } from '#test/mllp';
import { eventually } from '#test/stack';
import { patientIdOf, type Patient } from './patients';
import type { Site } from './site';

/** A sender never gives up. The run does, when nothing moves. */
const FOR_EVER = { limitMs: Infinity };

interface Sending {
  readonly patient: Patient;
  readonly message: string;
}

/** Sends the patients' messages, each until it is acknowledged, and asks for their erasures. */
export class Hospital {
  readonly acknowledged = { cases: 0, observations: 0, mllp: 0 };
  /** When each erasure was confirmed, by case id. */
  readonly erasedAt = new Map<string, number>();
  /** Each route's messages go in order, and no route waits for another. */
  private readonly lanes = { cases: Promise.resolve(), observations: Promise.resolve(), mllp: Promise.resolve() };
  private readonly startedAt = new Date().toISOString();
  private sender?: MllpSender;

  /** `track` is given all that goes on in the background. */
  constructor(
    private readonly site: Site,
    private readonly arrivals: readonly (readonly Patient[])[],
    private readonly track: (work: Promise<unknown>) => void,
  ) {}

  /** With those in which the last patients' stays end. */
  get turns(): number {
    return Math.max(...this.arrivals.flatMap((patients, turn) => patients.map((it) => turn + it.messages.length)));
  }

  /** Starts to send the next message of every patient who has one. */
  play(turn: number): void {
    const due = this.arrivals
      .slice(0, turn + 1)
      .flatMap((patients, arrival) => patients.map((patient) => ({ patient, step: turn - arrival })))
      .filter(({ patient, step }) => step < patient.messages.length);
    for (const route of ['cases', 'observations', 'mllp'] as const) {
      const own = due.filter(({ patient }) => patient.route === route);
      const sendings = own.map(({ patient, step }) => ({ patient, message: patient.messages[step]! }));
      const sent = this.lanes[route].then(async () => {
        await (route === 'mllp' ? this.sendOverMllp(sendings) : this.produce(route, sendings));
        this.acknowledged[route] += sendings.length;
      });
      this.track((this.lanes[route] = sent));
      for (const { patient, step } of own) {
        if (patient.isErased && step === patient.messages.length - 1) this.track(sent.then(() => this.erase(patient)));
      }
    }
  }

  async produce(topic: string, sendings: readonly Sending[], ...flags: string[]): Promise<void> {
    if (sendings.length === 0) return;
    const lines = sendings.map(({ patient, message }) => `${patient.caseId}\t${message}`);
    // Without idempotence, the producer's own retries could change the order of a key's messages.
    const send = () =>
      this.site.deployment.produce(topic, lines, '-K', '\t', '-X', 'enable.idempotence=true', ...flags);
    await eventually('Kafka', () => send().then(() => true), FOR_EVER);
  }

  private async sendOverMllp(sendings: readonly Sending[]): Promise<void> {
    for (const { patient, message } of sendings) {
      const send = async () => {
        if (this.sender?.socket.closed !== false)
          this.sender = await MllpSender.to(this.site.anyFront().portOf('mllp'));
        const answer = await this.sender.send(message);
        return fieldOf(answer, 'MSA', 1) !== 'AR' && answer;
      };
      const answer = await eventually('an acknowledgment', send, FOR_EVER);
      if (fieldOf(answer, 'MSA', 1) !== 'AA') throw new Error(`A message of ${patient.caseId} was refused: ${answer}`);
    }
  }

  /** As soon as the log has the patient, whatever is still on its way. Kafka's messages then come once more. */
  private async erase(patient: Patient): Promise<void> {
    const { caseId, route, messages } = patient;
    const path = `/v1/${route === 'cases' ? 'deliberations' : 'stays'}/${caseId}`;
    const isKnown = async () => (await this.site.request(path)).status === 200;
    await eventually(caseId, isKnown, { ...FOR_EVER, everyMs: 1000 });
    const target = messages.length % 2 ? { caseId } : { patientId: patientIdOf(caseId) };
    // An attempt whose answer was lost may have erased it.
    const isErased = async () =>
      [200, 404, 410].includes((await this.site.request('/v1/erasures', { ...target, confirm: true })).status);
    await eventually('the erasure', isErased, FOR_EVER);
    this.erasedAt.set(caseId, Date.now());
    const again = messages.map((message) => ({ patient, message }));
    if (route !== 'mllp') await this.produce(route, again, '-H', `consilium-sent-at=${this.startedAt}`);
  }
}
