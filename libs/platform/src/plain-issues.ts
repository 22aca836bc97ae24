import type { z } from 'zod';

const KINDS: Readonly<Record<string, string>> = {
  string: 'text',
  number: 'a number',
  int: 'a whole number',
  boolean: 'true or false',
  array: 'a list',
  object: 'a set of named fields',
  record: 'a set of named fields',
};
const FORMATS: Readonly<Record<string, string>> = {
  datetime: 'a date and a time with its zone, such as 2026-01-31T08:00:00Z',
  guid: 'a whole id',
  url: 'an address, such as https://example.org',
};
const COUNTED: Readonly<Record<string, string>> = { string: 'characters', array: 'entries' };

function bounded(origin: string, relation: string, bound: number | bigint): string {
  return origin in COUNTED ? `must have ${relation} ${bound} ${COUNTED[origin]}` : `must be ${relation} ${bound}`;
}

/**
 * Words a schema's complaint for the person who typed the value, to follow the field's name. A schema's own message
 * wins. It is passed to each parse, since Zod's wording is part of what recorded deliberations derive.
 */
export const plainIssue: z.core.$ZodErrorMap = (issue) => {
  switch (issue.code) {
    case 'invalid_type':
      return issue.input === undefined ? 'is missing' : `must be ${KINDS[issue.expected] ?? issue.expected}`;
    case 'invalid_value':
      return `must be ${new Intl.ListFormat('en', { type: 'disjunction' }).format(issue.values.map(String))}`;
    case 'invalid_format':
      return issue.format in FORMATS
        ? `must be ${FORMATS[issue.format]}`
        : `must match ${issue.pattern ?? issue.format}`;
    case 'invalid_union':
      return 'is in none of the forms that it can take';
    case 'too_big':
      return bounded(issue.origin, issue.inclusive ? 'at most' : 'less than', issue.maximum);
    case 'too_small':
      if (issue.origin in COUNTED && issue.minimum === 1) return 'must not be empty';
      return bounded(issue.origin, issue.inclusive ? 'at least' : 'more than', issue.minimum);
    case 'unrecognized_keys':
      return `has no field named ${issue.keys.map((key) => `'${key}'`).join(' or ')}`;
    default:
      return undefined;
  }
};
