import type { DeliberationView } from '../views';
import type { Report, TextBlock } from './report';

/** Puts first, where nobody can miss it, that a report is not the case's current result, or is held up. */
export function withStanding(report: Report, view: DeliberationView): Report {
  const notice = noticeOf(view);
  if (!notice) return report;
  const [first, ...others] = report.sections;
  const block: TextBlock = { kind: 'text', level: 'headline', tone: 'warn', ...notice };
  return { ...report, sections: [{ ...first, blocks: [block, ...(first?.blocks ?? [])] }, ...others] };
}

function noticeOf({
  opening,
  standing = {},
  delay,
}: DeliberationView): Pick<TextBlock, 'text' | 'deliberationId'> | undefined {
  const { supersededBy: deliberationId, withdrawn } = standing;
  if (delay) return { text: `Delayed since ${delay.since}. ${delay.cause}` };
  if (opening.purpose === 'evaluation') return { text: "This is an evaluation, and not the case's result." };
  if (withdrawn)
    return { text: `Withdrawn: the data behind this result no longer stand. See ${deliberationId}.`, deliberationId };
  if (deliberationId) return { text: `Superseded: the case's current result is ${deliberationId}.`, deliberationId };
  return undefined;
}
