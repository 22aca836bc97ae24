import { DISCLAIMER } from '#ehr/pure';
import { Markup, markup } from '#engine';
import {
  committeeSections,
  lineChart,
  methodNote,
  type Axis,
  type Curves,
  type CurvePoint,
  type Line,
  type Section,
} from '#evaluation';
import type { ArmEvaluation, Evaluation } from './evaluation';
import { comparisonSections, hourSections, scoresSection } from './tables';

const STYLE = new Markup(`
body { font: 15px/1.5 system-ui, sans-serif; color: #1a1a1a; max-width: 64rem; margin: 2rem auto; padding: 0 1rem }
h2 { margin: 2.2rem 0 .4rem } p { margin: .25rem 0 }
.scroll { overflow-x: auto; margin: .8rem 0 }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; white-space: nowrap }
th, td { padding: .25rem .7rem; border-bottom: 1px solid #ddd; text-align: right } tr > :first-child { text-align: left }
tbody th { font-weight: normal }
.warning { background: #fff4d6; border-left: 4px solid #e69f00; padding: .3rem .7rem }
.charts { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(22rem, 100%), 1fr)); gap: 1rem 2rem }
figure { margin: 0; break-inside: avoid } figcaption { font-weight: 600 }
figure ul { list-style: none; padding: 0; margin: 0; display: flex; flex-wrap: wrap; gap: 0 1rem; font-size: 13px }
footer { margin-top: 2rem; color: #555 }`);

const unit = (title: string): Axis => ({ title, from: 0, to: 1 });
const guide = (name: string, ...points: CurvePoint[]): Line => ({ name, points, guide: true });

function sectionOf({ title, notes, rows: [header = [], ...rows] }: Section, warnings: readonly string[] = []): Markup {
  const body = rows.map(
    ([name = '', ...cells]) =>
      markup`<tr><th scope="row">${name}</th>${cells.map((cell) => markup`<td>${cell}</td>`)}</tr>`,
  );
  return markup`<h2>${title}</h2>
${warnings.map((warning) => markup`<p class="warning">${warning}</p>`)}${notes.map((note) => markup`<p>${note}</p>`)}
<div class="scroll"><table><thead><tr>${header.map((cell) => markup`<th scope="col">${cell}</th>`)}</tr></thead><tbody>${body}</tbody></table></div>`;
}

function chartsOf(series: readonly { name: string; curves: Curves }[], { actOnAll, counts }: ArmEvaluation): Markup {
  const prevalence = counts.deaths / counts.scored;
  const linesOf = (points: (curves: Curves) => readonly CurvePoint[], dots = false): Line[] =>
    series.map(({ name, curves }) => ({ name, points: points(curves), dots }));
  const benefit = Math.max(prevalence, 0.01);
  return markup`<div class="charts">${[
    lineChart('ROC curve', unit('False positive rate'), unit('Sensitivity'), [
      ...linesOf(({ roc }) => roc),
      guide('chance', [0, 0], [1, 1]),
    ]),
    lineChart('Precision-recall curve', unit('Recall'), unit('Precision'), [
      ...linesOf(({ precisionRecall }) => precisionRecall),
      guide('chance', [0, prevalence], [1, prevalence]),
    ]),
    lineChart('Calibration curve', unit('Predicted risk'), unit('Observed mortality'), [
      ...linesOf(({ calibration }) => calibration.map(({ predicted, observed }) => [predicted, observed]), true),
      guide('perfect', [0, 0], [1, 1]),
    ]),
    lineChart(
      'Decision curve',
      { title: 'Risk at which one would act', from: 0, to: 0.8 },
      { title: 'Net benefit', from: -benefit / 5, to: benefit * 1.05 },
      [
        ...linesOf(({ decision }) => decision),
        guide('act on all (sloping)', ...actOnAll),
        guide('act on none (level)', [0, 0], [1, 0]),
      ],
    ),
  ]}</div>`;
}

function armOf(arm: ArmEvaluation): Markup {
  // Curves over different cases cannot share axes.
  const onAllCases = arm.predictors.filter(({ cases }) => cases === arm.counts.scored);
  const details = [...hourSections(arm), ...committeeSections(arm, arm.name)].map((section) => sectionOf(section));
  return markup`${sectionOf(scoresSection(arm), arm.warnings)}${chartsOf(onAllCases, arm)}${details}`;
}

function pageOf(title: string, note: string, body: Markup): string {
  return markup`<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>${title}</title><style>${STYLE}</style></head>
<body><main><h1>${title}</h1><p>${note}</p>
${body}</main><footer>${DISCLAIMER}</footer></body></html>
`.text;
}

/** One self-contained page of tables, with the warnings over the first. */
export function sectionsPage(
  title: string,
  note: string,
  sections: readonly Section[],
  warnings: readonly string[] = [],
): string {
  const body = sections.map((section, index) => sectionOf(section, index === 0 ? warnings : []));
  return pageOf(title, note, markup`${body}`);
}

/** One self-contained page. */
export function htmlPage(evaluation: Evaluation): string {
  const { arms } = evaluation;
  const headlines = arms.map(({ name, predictors }) => ({ name, curves: predictors[0]!.curves }));
  const comparison =
    arms.length > 1
      ? [comparisonSections(evaluation).map((section) => sectionOf(section)), chartsOf(headlines, arms[0]!)]
      : [];
  return pageOf('In-hospital mortality: evaluation', methodNote(evaluation), markup`${comparison}${arms.map(armOf)}`);
}
