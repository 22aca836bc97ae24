import { randomBytes } from 'node:crypto';
import { createInterface } from 'node:readline';
import { atRest, takeUp, type DiagnosisView } from '#diagnosis/host/continue-case';
import { readCaseFile } from '#diagnosis/host/input/read-cases';
import { selectCases } from '#diagnosis/host/input/selection';
import { diagnosisReport } from '#diagnosis/host/report';
import type { DiagnosisCase, PersonRequest } from '#diagnosis/rules';
import { DISCLAIMER } from '#ehr/pure';
import { InputError, NotFoundError, UsageError } from '#engine';
import type { DeliberatingHost } from '#platform';
import { oneLine, print, printJson, reportText, warn, withPlatform } from '../common';
import { chosenVariants, type DiagnoseFlags } from './flags';

const INSTRUCTIONS = `Answer in your own words, or with "I don't know". Give no names, dates or record numbers.
/done ends with the diagnosis so far. /pause or Ctrl-D leaves, and the consultation waits for you.
${DISCLAIMER}`;

async function findConsultation(host: DeliberatingHost, reference: string): Promise<string | undefined> {
  const id = await host.deliberations.resolve(reference).catch((error: unknown) => {
    if (!(error instanceof NotFoundError)) throw error;
  });
  if (!id) return undefined;
  const { workflow, input } = (await host.deliberations.view(id)).opening;
  if (workflow === 'diagnosis' && (input as DiagnosisCase).vignette === undefined) return id;
  throw new UsageError(`"${reference}" is not a consultation with a person. Choose another id.`);
}

/** With -i the person plays a case: they read its vignette, and the judge knows its diagnosis. */
async function caseToPlay(path: string, flags: DiagnoseFlags): Promise<Partial<DiagnosisCase>> {
  const [entry, ...others] = selectCases(await readCaseFile(path), flags);
  if (!entry || others.length > 0) throw new UsageError('A person plays one case. Choose it with --case-ids.');
  if ('fault' in entry) throw new InputError(entry.fault);
  const { vignette, caseId: _id, ...rest } = entry.case;
  warn(`Your story:\n${vignette}\n`);
  return rest;
}

async function openConsultation(host: DeliberatingHost, flags: DiagnoseFlags): Promise<string> {
  const named = typeof flags.interactive === 'string' ? flags.interactive : undefined;
  const earlier = named && (await findConsultation(host, named));
  if (earlier) {
    if (flags.variants ?? flags.input) warn('This consultation goes on as it began: -w and -i apply to new ones.');
    await takeUp(host, earlier);
    return earlier;
  }

  const [chosen, ...others] = await chosenVariants(flags, host);
  if (!chosen || others.length > 0) throw new UsageError('--interactive takes one variant.');
  if (chosen.variant.workflowType === 'oracle')
    throw new UsageError('The oracle asks no questions. Choose another variant.');
  const caseId = named ?? `consultation-${randomBytes(4).toString('hex')}`;
  const input = { ...(flags.input && (await caseToPlay(flags.input, flags))), caseId };
  const { id } = await host.deliberations.submit('diagnosis', input, { options: chosen.options });
  warn(`New consultation: ${caseId}`);
  return id;
}

/** False where the person leaves without answering. */
async function takeAnswer(
  host: DeliberatingHost,
  id: string,
  step: string,
  nextLine: () => Promise<string | undefined>,
): Promise<boolean> {
  for (let line = await nextLine(); line !== undefined && line !== '/pause'; line = await nextLine()) {
    if (line === '') continue;
    try {
      if (/^\/(?!done$)[a-z]+$/i.test(line)) throw new InputError('The commands are /done and /pause.');
      await host.deliberations.answer(id, step, line === '/done' ? { end: true } : { answer: line });
      return true;
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      warn(error.message);
    }
  }
  return false;
}

async function converse(host: DeliberatingHost, id: string, say: (line: string) => void): Promise<DiagnosisView> {
  const terminal = createInterface({
    input: process.stdin,
    output: process.stderr,
    prompt: 'You: ',
    terminal: process.stdin.isTTY,
  });
  const lines = terminal[Symbol.asyncIterator]();
  const nextLine = async (): Promise<string | undefined> => {
    if (process.stdin.isTTY) terminal.prompt();
    return ((await lines.next()).value as string | undefined)?.trim();
  };
  // readline takes Ctrl-C for itself, also while the doctors think.
  terminal.on('SIGINT', () => process.kill(process.pid, 'SIGINT'));
  try {
    for (;;) {
      const view = await atRest(host, id);
      const [waiting] = view.waitingOn;
      if (view.status !== 'waiting' || !waiting) return view;
      const { turn, question } = waiting.request as PersonRequest;
      say(`Doctor (${turn}/${view.state.pinned.plan.maxRounds}): ${oneLine(question)}`);
      if (!(await takeAnswer(host, id, waiting.step, nextLine))) return view;
    }
  } finally {
    terminal.close();
  }
}

export function interview(flags: DiagnoseFlags): Promise<void> {
  return withPlatform(flags, { workflow: 'diagnosis', stages: true }, async (platform) => {
    const id = await openConsultation(platform, flags);
    warn(`${INSTRUCTIONS}\n`);
    const view = await converse(platform, id, flags.format === 'table' ? print : warn);

    if (flags.format !== 'table') printJson(platform.workflows.resultOf(view));
    else if (view.status !== 'waiting') print(`\n${reportText(diagnosisReport(view))}`);
    const broken = view.status === 'failed' || view.state.conclusion?.reason === 'interrupted';
    if (broken) process.exitCode = 1;
    if (broken || view.status === 'waiting')
      warn(`Your answers are kept. Go on with: consilium diagnose --interactive ${id}`);
  });
}
