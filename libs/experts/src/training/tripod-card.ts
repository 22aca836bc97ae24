import type { BundleSummary } from '../pure';
import type { Figures } from './figures';
import { table, whole } from './markdown';

/** An item's numbers in the checklist, its topic, and the answer or the place of it. */
type Item = readonly [numbers: string, topic: string, answer: string];

function reported({ variables, experts }: BundleSummary, { parts, folds, test, notes }: Figures): Item[] {
  return [
    [
      '1, 2, 4',
      'Title, summary, aim',
      'The development and internal validation of a prognostic model. See Intended use.',
    ],
    [
      '3a, 3b, 27b',
      'Context and users',
      'See Intended use. A reader must be able to judge an ICU chart, and enters no data by hand.',
    ],
    ...(notes.trim()
      ? [['5a, 6a', 'Source and setting', 'See Data, as far as whoever trained it described them.'] as const]
      : []),
    [
      '6c',
      'Treatments',
      'Not adjusted for. The risk is that under the care that the training stays got, limits on treatment included.',
    ],
    [
      '7, 12b',
      'Preparation',
      'Units are converted, impossible values dropped, and the rest put on an hourly grid, alike for every group.',
    ],
    ['8a', 'Outcome', 'Death before discharge from hospital, however late, as the labels give it.'],
    [
      '9a, 9b',
      'Predictors',
      `Age, sex, care unit and the ${variables.length} charted variables under Data. Nothing after the window is read.`,
    ],
    [
      '10, 20a, 21',
      'Size',
      `All labelled stays that could be used, with no calculation of size: ${whole(parts.experts.deaths)} deaths among ${whole(parts.experts.stays)} stays fitted it.`,
    ],
    [
      '11, 27a',
      'Missing data',
      'A value stands until the next, and a stay need not have every variable. A result on too few data is marked `insufficient`. See Charting habits.',
    ],
    [
      '12a, 12c',
      'Model building',
      `A blend of ${experts.length} models with the recipe's fixed settings, validated in ${folds} folds by patient${test ? ' and on a test part' : ''}. See Method.`,
    ],
    ['12e, 23a', 'Performance', 'See Figures.'],
    ['13', 'Class imbalance', 'Deaths are neither resampled nor weighted. The risks are calibrated out of fold.'],
    ['14', 'Fairness', 'Nothing in training equalises groups. Figures has each sex, age group and unit.'],
    [
      '15',
      'Output',
      'A probability and its band. The edges of the bands are model-chosen, and no clinician has reviewed them.',
    ],
    [
      '12g, 18f, 22',
      'The model and its code',
      "This folder is the whole model, and `consilium run --bundle` applies it. The trainer is part of Consilium's source.",
    ],
    ['26', 'Limitations', 'See Limits and Sanity probes.'],
  ];
}

function unfilled({ notes, outOfFold }: Figures): Item[] {
  const inNotes = 'Training is not told. Whoever trains can give them with `--notes`, which go under Data.';
  const hasLines = outOfFold.models.some(({ line }) => line);
  return [
    ...(notes.trim() ? [] : [['5a, 6a', 'Source and setting', inNotes] as const]),
    ['5b, 6b, 18e', 'Dates, eligibility, access to the data', inNotes],
    ['8b, 8c, 9c', 'Who assessed outcomes and predictors, and blinding', 'The files do not say.'],
    [
      '17, 18a to 18d, 19',
      'Ethical approval, funding, conflicts, protocol, registration, involvement of patients',
      inNotes,
    ],
    [
      '3c, 14',
      'Inequalities by ethnicity, language or income',
      'These are not read, so nothing is known of how the model treats such groups.',
    ],
    ['12d, 23b', 'Differences between hospitals', 'Training does not know which hospital a stay is from.'],
    [
      '16, 20c',
      'Evaluation elsewhere',
      'This card has only the data that training was given. `consilium eval` measures the bundle on others.',
    ],
    [
      '20b',
      'Characteristics of the patients',
      'Only their sex, age group and unit, and how often variables were measured. Stays that were left out are not counted here.',
    ],
    ...(hasLines
      ? []
      : [
          [
            '23a',
            "Calibration slope and intercept, and intervals of the subgroups' AUROC",
            'They were not kept when this bundle was trained.',
          ] as const,
        ]),
    [
      '25, 27c',
      'Interpretation, and next steps',
      'These need a clinician. No study has shown that acting on this risk helps a patient.',
    ],
  ];
}

/** Items are numbered as in Collins and others, BMJ 2024;385:e078378. */
export function tripodSection(summary: BundleSummary, figures: Figures): string[] {
  return [
    '## TRIPOD+AI',
    'The items are those of the TRIPOD+AI checklist (Collins and others, BMJ 2024;385:e078378). ' +
      'Items 12f and 24, on updating, concern only a bundle that `consilium recalibrate` made.',
    table(['item', 'topic', 'answer'], reported(summary, figures)),
    '### What this card cannot fill in',
    table(['item', 'topic', 'why'], unfilled(figures)),
  ];
}
