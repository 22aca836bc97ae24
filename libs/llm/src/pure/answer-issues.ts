import type { z } from 'zod';

const MOST_ISSUES = 4;
const MOST_CHOICES = 12;
const UNITS: Readonly<Record<string, string>> = { string: ' characters', array: ' items' };

/** In our own words: a reason is recorded and derived again by `verify`, so it must not change with zod's. */
function describe(issue: z.core.$ZodIssue): string {
  switch (issue.code) {
    case 'invalid_type':
      return issue.input === undefined ? 'is missing' : `must be of type ${issue.expected}`;
    case 'invalid_value':
      return issue.values.length > MOST_CHOICES
        ? 'must be one of the listed choices'
        : `must be one of ${issue.values.map((value) => JSON.stringify(value)).join(', ')}`;
    case 'too_big':
      return `must be ${issue.inclusive ? 'at most' : 'under'} ${issue.maximum}${UNITS[issue.origin] ?? ''}`;
    case 'too_small':
      return `must be ${issue.inclusive ? 'at least' : 'over'} ${issue.minimum}${UNITS[issue.origin] ?? ''}`;
    case 'unrecognized_keys':
      return 'has fields that were not asked for';
    case 'custom':
      return `is wrong: ${issue.message}`;
    default:
      return 'does not have the required form';
  }
}

export function describeIssues(issues: readonly z.core.$ZodIssue[]): string {
  return issues
    .slice(0, MOST_ISSUES)
    .map((issue) => `${issue.path.length > 0 ? `"${issue.path.join('.')}"` : 'the object'} ${describe(issue)}`)
    .join('; ');
}
