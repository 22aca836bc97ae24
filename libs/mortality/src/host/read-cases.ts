import { readFiles, readMessage as readCases } from '#ehr';
import type { ClinicalCase, Ending } from '#ehr/pure';
import { recordEndings } from '#outcome/host/record';
import type { DeliberatingHost, Intake, ReadUpload, UploadedFile } from '#platform';
import { inputs } from './inputs';

export async function readMessage(
  body: Uint8Array,
  host: DeliberatingHost,
  { sentAt, vet }: Intake<ClinicalCase> = {},
): Promise<ClinicalCase[]> {
  const endings = new Map<ClinicalCase, readonly Ending[]>();
  const cases = await readCases(body, { ...(await host.use(inputs)), endings });
  await vet?.(cases);
  for (const [stay, own] of endings) await recordEndings(host, stay, own, sentAt);
  return cases;
}

export async function readUpload(
  files: readonly UploadedFile[],
  host: DeliberatingHost,
  { vet }: Intake<ClinicalCase> = {},
): Promise<ReadUpload<ClinicalCase>> {
  const notices: string[] = [];
  const outcomes = await readFiles(files, { ...(await host.use(inputs)), onNotice: (text) => notices.push(text) });
  const read = outcomes.filter((it) => 'case' in it);
  await vet?.(read.map((it) => it.case));
  for (const it of read) await recordEndings(host, it.case, it.endings);
  return {
    cases: read.map((it) => ({ input: it.case, place: it.place, warnings: it.case.warnings })),
    refusals: outcomes.flatMap((it) =>
      'rejected' in it ? { caseId: it.rejected.caseId, place: it.rejected.place, cause: it.rejected.cause } : [],
    ),
    notices,
  };
}
