import { isRecord } from '#engine';
import { percent, profileText } from '#mortality/rules';
import { ReportBuilder, type DeliberationView, type Report } from '#platform';
import { CONCLUSION, conclusionOf, lessonOf, panelOf, TITLES, warningsOf } from '../rules';
import type { BaselineState, TrainingState } from '../rules';

/** A passage's bookkeeping. */
const UNSHOWN = new Set(['id', 'score', 'corpus']);

function plain(value: unknown): string {
  if (Array.isArray(value)) return value.map(plain).join('; ') || 'none';
  if (!isRecord(value)) return String(value);
  const fields = Object.entries(value).filter(([name]) => !UNSHOWN.has(name));
  return fields.map(([name, inner]) => `${name}: ${plain(inner)}`).join(' | ');
}

function withCourse(out: ReportBuilder, { state, usage }: DeliberationView<BaselineState>): Report {
  out.section('Course');
  for (const { key, by, answer } of state.turns.filter(({ key }) => key !== CONCLUSION)) {
    // A store's entries are other patients' data, so they are only counted.
    const shown = Array.isArray(answer.recalled) ? { recalled: answer.recalled.length } : answer;
    out.text(`${by} (${key})`, { level: 'item' });
    out.text(plain(shown), { level: 'detail' });
  }
  const tokens = `${usage.prompt} prompt and ${usage.completion} completion tokens`;
  return out.end(`Model: ${panelOf(state.pinned)}. Calls: ${usage.calls}, with ${tokens}.`);
}

export function baselineReport(view: DeliberationView<BaselineState>): Report {
  const { state } = view;
  const { caseId, profile, unreadHours } = state.case;
  const out = new ReportBuilder(`Case ${caseId}, by ${TITLES[state.pinned.settings.approach]}`, view);
  out.text(profileText(profile));
  const conclusion = conclusionOf(state);
  if (conclusion) {
    out.text(`Risk of death in hospital: ${percent(conclusion.probability)}`, { level: 'headline' });
    out.text(conclusion.reason);
  }
  out.warning(
    "This is a research baseline, and not the case's result. It is uncalibrated, and flags no critical value.",
  );
  if (unreadHours) out.warning(`The record's ${Number(unreadHours.toFixed(1))} later hours were not read.`);
  for (const warning of warningsOf(state)) out.warning(warning);
  return withCourse(out, view);
}

export function trainingReport(view: DeliberationView<TrainingState>): Report {
  const { state } = view;
  const out = new ReportBuilder(
    `Case ${state.case.caseId}, in training ${TITLES[state.pinned.settings.approach]}`,
    view,
  );
  const lesson = lessonOf(state);
  if (lesson) for (const line of ('text' in lesson ? lesson.text : lesson.summary).split('\n')) out.text(line);
  return withCourse(out, view);
}
