import { loadVariant, optionsFor, shippedVariant, shippedVariantNames } from '#diagnosis/host/variants';
import type { DiagnosisOptions, Variant } from '#diagnosis/rules';
import { UsageError } from '#engine';
import type { Host, SettingsFlags } from '#platform';

export interface DiagnoseFlags extends SettingsFlags {
  readonly input?: string;
  readonly variants?: readonly string[];
  readonly output?: string;
  readonly datasets?: readonly string[];
  readonly caseRange?: string;
  readonly caseIds?: readonly string[];
  readonly resume?: boolean;
  readonly maxCases?: number;
  readonly unstructured?: boolean;
  readonly verbose?: boolean;
  readonly interactive?: true | string;
  readonly compare?: readonly string[];
  readonly format: string;
}

export function checkFlags({ input, output, resume, interactive, compare, variants, format }: DiagnoseFlags): void {
  const faults: [boolean | string | undefined, string][] = [
    [
      compare && Boolean(input ?? output ?? interactive ?? variants),
      '--compare reads results files, and takes no -i, -o, -w or --interactive.',
    ],
    [!compare && !interactive && !input, 'Give the cases with -i FILE, or be the patient with --interactive.'],
    [
      interactive && (output ?? resume),
      '--interactive takes no -o or --resume. Go on with --interactive ID, and read the record with "consilium show ID".',
    ],
    [interactive && format === 'csv', '--interactive prints its result as table or jsonl.'],
    [resume && !output, '--resume needs the output to resume: add -o.'],
  ];
  const fault = faults.find(([found]) => found);
  if (fault) throw new UsageError(fault[1]);
}

export interface ChosenVariant {
  readonly variant: Variant;
  readonly options: DiagnosisOptions;
}

/** The variants of -w, or else the one of the settings, each with the settings' options on top. */
export async function chosenVariants(flags: DiagnoseFlags, host: Host): Promise<ChosenVariant[]> {
  const settings = host.options<DiagnosisOptions>('diagnosis');
  const options = { ...settings, ...(flags.unstructured && { unstructuredMode: true }) };
  const names = flags.variants?.flatMap((name) => (name === 'all' ? shippedVariantNames() : name));
  const configured = (): Variant =>
    typeof options.variant === 'string' ? shippedVariant(options.variant) : options.variant;
  const variants = names ? await Promise.all([...new Set(names)].map(loadVariant)) : [configured()];
  return variants.map((variant) => ({ variant, options: optionsFor(variant, options) }));
}
