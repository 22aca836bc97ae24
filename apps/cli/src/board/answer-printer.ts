import type { ExamItem } from '#board/host/exam-item';
import type { ExamReport } from '#board/host/exam-report';
import { examTables } from '#board/host/exam-tables';
import type { RejectedQuestion } from '#board/host/read-questions';
import type { Answered } from '#board/host/sit-exam';
import { csvLine } from '#ehr';
import type { DeliberatingHost } from '#platform';
import { oneLine, print, printJson, reportText, table, warn } from '../common';

const CSV_HEADER =
  'question_id,mode,status,answer,key,correct,missing_image,prompt_tokens,completion_tokens,deliberation_id,error';

function verdictOf({ status, correct, key }: Answered): string {
  if (status !== 'completed') return status;
  if (correct === null) return 'not scored';
  return correct ? 'correct' : `wrong (key ${key.join(', ')})`;
}

function flagsOf({ missingImage, validated, corpusHasAnswer }: Answered): string {
  const flags = [
    missingImage && 'missing image',
    validated === false && 'unvalidated',
    corpusHasAnswer === false && 'not in the corpus',
  ];
  return flags.filter(Boolean).join(', ');
}

/** Writes each result as it comes: one question as a whole report, and more as a line each. */
export class AnswerPrinter {
  private readonly idWidth: number;

  constructor(
    private readonly host: DeliberatingHost,
    private readonly format: 'table' | 'jsonl' | 'csv',
    private readonly items: readonly ExamItem[],
  ) {
    this.idWidth = items.reduce((widest, { question }) => Math.max(widest, question.questionId.length), 0);
    for (const { question, warnings } of items)
      warnings.forEach((text) => warn(`warning: question ${question.questionId}: ${text}`));
    if (format === 'csv') print(CSV_HEADER);
  }

  rejected({ questionId, error }: RejectedQuestion): void {
    warn(`rejected: ${error}`);
    if (this.format === 'jsonl') printJson({ questionId, status: 'rejected', correct: null, error });
    if (this.format === 'csv') print(csvLine([questionId, '', 'rejected', ...Array<string>(7).fill(''), error]));
  }

  async answer(row: Answered): Promise<void> {
    const { questionId, mode, status, answer, key, correct, missingImage, tokens, deliberationId = '', error } = row;
    if (status !== 'completed') warn(`${status}: question ${questionId}, ${mode}: ${error}`);
    if (this.format === 'jsonl') return printJson(row);
    if (this.format === 'csv') {
      const cells = [
        questionId,
        mode,
        status,
        answer,
        key.join(' '),
        correct,
        missingImage,
        tokens.prompt,
        tokens.completion,
      ];
      return print(csvLine([...cells, deliberationId, error].map((cell) => String(cell ?? ''))));
    }
    if (this.items.length === 1) {
      const view = await this.host.deliberations.view(deliberationId);
      print(reportText(this.host.workflows.reportOf(view)));
      return print(`Deliberation ${deliberationId}${key.length > 0 ? `: ${verdictOf(row)}` : ''}\n`);
    }
    const cells = [
      oneLine(questionId).padEnd(this.idWidth),
      mode.padEnd(6),
      (answer ?? '-').padEnd(2),
      verdictOf(row).padEnd(14),
    ];
    print([deliberationId.slice(0, 8), ...cells, flagsOf(row)].join('  ').trimEnd());
  }

  /** Beside machine-readable results, only the first table is shown, on standard error. */
  report(report: ExamReport): void {
    if (this.items.length === 1) return;
    const tables = examTables(report).map(({ title, rows, notes = [] }) =>
      [oneLine(title), table(rows), ...notes].join('\n'),
    );
    if (this.format === 'table') tables.forEach((text) => print(`\n${text}`));
    else tables.slice(0, 1).forEach(warn);
  }
}
