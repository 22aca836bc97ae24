import { clinicalCaseSchema, DISCLAIMER, type ClinicalCase } from '#ehr/pure';
import { ErasedError } from '#engine';
import { markup, type Content, type Markup } from '#evaluation';
import type { VerifyReport } from '../audit/verdict';
import type { Platform } from '../platform';
import type { DeliberationView } from '../views';
import { appendix } from './appendix';
import { facts, utc } from './elements';
import { measurements } from './measurements';
import { STYLE } from './style';
import { typeset } from './typeset';

/** As many characters of the report's type as fit across A4 or Letter. */
const REPORT_WIDTH = 96;

/** One page with no script and no outside file, which prints well. Each deliberation is verified as it is written. */
export async function htmlReport(platform: Platform, ids: readonly string[]): Promise<string> {
  const articles: Markup[] = [];
  for (const id of new Set(ids)) articles.push(await article(platform, id));
  return markup`<!doctype html>
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <title>Consilium report</title>
        ${STYLE}
      </head>
      <body>
        ${articles}
      </body>
    </html>`.text;
}

async function article(platform: Platform, id: string): Promise<Markup> {
  const proof = proofOf(await platform.audit.verify({ ids: [id] }));
  const masthead = markup`<p><small>Consilium report of ${utc(new Date().toISOString())}. ${DISCLAIMER}</small></p>`;
  let view: DeliberationView;
  try {
    view = await platform.deliberations.view(id);
  } catch (error) {
    if (!(error instanceof ErasedError)) throw error;
    return markup`<article>
      ${masthead}
      <h1>Erased deliberation</h1>
      <p>The content is gone: ${error.message}.</p>
      ${proof}${appendix(await platform.deliberations.events(id))}
    </article>`;
  }
  const { subject, workflow, forkOf, input, pins } = view.opening;
  const report = platform.workflows.get(workflow).report(view, { color: true, width: REPORT_WIDTH });
  return markup`<article>
    ${masthead}
    <h1>Case ${subject.caseId}</h1>
    ${identity(view)}
    ${forkOf !== undefined && notice('warn', 'A what-if fork.', `It changes deliberation ${forkOf}, and is not the case's result.`)}
    ${proof}
    ${view.reviews.map(({ decision, reviewer, time, note }) => notice(decision === 'agree' ? 'good' : 'warn', `${decision === 'agree' ? 'Agreed' : 'Overridden'} by ${reviewer}, ${utc(time)}.`, note))}
    <h2>Report</h2>
    <pre>${typeset(report)}</pre>
    ${clinicalCaseSchema.safeParse(input).success && measurements(input as ClinicalCase)}
    <h2>What it depended on, by digest</h2>
    ${facts(Object.fromEntries(Object.entries(pins).map(([name, digest]) => [name, markup`<code>${digest}</code>`])))}
    ${appendix(view.events)}
  </article>`;
}

function identity({ id, opening, status, events, usage }: DeliberationView): Markup {
  return facts({
    Patient: opening.subject.patientId,
    Encounter: opening.subject.encounterId,
    Deliberation: `${id} (${status})`,
    Workflow: `${opening.workflow}, version ${opening.version}`,
    Opened: utc(events[0]!.time),
    'Language model':
      usage.calls > 0 && `${usage.calls} calls, ${usage.prompt} prompt and ${usage.completion} completion tokens`,
  });
}

function notice(tone: string, title: string, text: Content): Markup {
  return markup`<p class="notice ${tone}"><strong>${title}</strong> ${text}</p>`;
}

function proofOf({ problems: [problem], events, derived, notCheckpointed, notes }: VerifyReport): Markup {
  if (problem) {
    return notice(
      'danger',
      'The record does not verify.',
      `${problem.sequence === undefined ? '' : `At event ${problem.sequence}: `}${problem.difference}.`,
    );
  }
  const findings = [
    `The hash chain of ${events} events holds${derived > 0 ? ', and each was derived again from the recorded results' : ''}.`,
    notCheckpointed > 0 ? 'No signed checkpoint covers the newest events yet.' : 'A signed checkpoint covers it.',
    ...notes,
    'This page is not signed itself; the JSON export is.',
  ];
  return notice('good', 'Verified.', findings.join(' '));
}
