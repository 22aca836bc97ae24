import { z } from 'zod';

function isTimeZone(name: string): boolean {
  try {
    return Boolean(new Intl.DateTimeFormat('en', { timeZone: name }));
  } catch {
    return false;
  }
}

/** What settles a spelling that can be read in two ways. */
export const conventionsSchema = z.strictObject({
  dateOrder: z.enum(['dmy', 'mdy']).optional().describe('`dmy` or `mdy`, for dates that can be read both ways.'),
  decimal: z
    .enum(['point', 'comma'])
    .optional()
    .describe('`point` or `comma`, for numbers that can be read both ways.'),
  timezone: z
    .string()
    .refine(isTimeZone, 'not a time zone, such as Europe/Berlin or UTC')
    .optional()
    .describe('The zone of times that state none.'),
});
export type Conventions = z.infer<typeof conventionsSchema> & {
  /** The file is of a kind that uses the decimal comma, so `1.200` is not safely a little over one. */
  readonly doubtsPoint?: boolean;
  /** The file's times are counts of something, so `36000` is not safely a spreadsheet's day. */
  readonly doubtsDayNumbers?: boolean;
};

export const inputSettingsSchema = conventionsSchema.extend({
  mapping: z.string().optional().describe("The path of a file with a site's own column and variable names."),
});
export type InputSettings = z.infer<typeof inputSettingsSchema>;
