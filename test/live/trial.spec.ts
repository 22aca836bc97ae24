import { join } from 'node:path';
import { dataset, describeWithDatasets } from '#test/datasets';
import { projectRoot } from '#test/project-root';
import { stays } from '#test/stack-cases';
import { liveRun } from './live-run';
import { SLOTS } from './llama-server';
import { panelFigures } from './report';

// A trial of the prompts, whose reports are for a person to read. It is too small to measure accuracy.
const LETHAL = ['lethal-k', 'lethal-spo2', 'lethal-hr'];
const settings = (...pairs) => pairs.flatMap((pair) => ['--set', pair]);

describeWithDatasets('the trial', () => {
  const live = liveRun();

  it('deliberates the lethal cases and 20 real stays', async () => {
    const files = [
      ...LETHAL.map((name) => join(projectRoot, `test/fixtures/clinical/${name}.json`)),
      ...(await stays(20)).cases.map(({ warnings, ...stay }) => live.cli.write(`${stay.caseId}.json`, stay)),
    ];
    // One call at a time for each stay, so that its chart stays in one slot's cache.
    const lanes = Array.from({ length: SLOTS }, (_, lane) => files.filter((_, index) => index % SLOTS === lane));
    const runs = lanes.map((lane) => live.deliberate('mortality', ['run', ...lane, '--concurrency', '1']));
    const results = (await Promise.all(runs)).flat();
    const reports = results.map(({ caseId, report, warnings }) => [`==== ${caseId}`, report, ...warnings].join('\n'));
    live.keep('mortality.txt', [panelFigures(results), ...reports].join('\n\n'));

    const lethal = results.filter(({ caseId }) => LETHAL.includes(caseId));
    expect(lethal).toHaveLength(LETHAL.length);
    for (const { report } of lethal) expect(report).toMatch(/^Critical now[^]*\nLeader: /);
  });

  it('diagnoses three cases by questions, and unaided from the whole vignette', async () => {
    const input = ['-i', join(projectRoot, 'assets/diagnosis/sample-cases.json')];
    const brief = settings('max_rounds=6', 'max_reasoning_length=120');
    const variants = ['lean', 'oracle'].map(async (variant) => {
      const results = await live.deliberate('diagnosis', ['diagnose', '-w', variant, ...input, ...brief]);
      live.keep(
        `${variant}.json`,
        JSON.stringify(
          results.map(({ events, ...result }) => result),
          null,
          2,
        ),
      );
      return results.length;
    });
    expect(await Promise.all(variants)).toEqual([3, 3]);
  });

  it('answers 20 board questions with the agents, and unaided', async () => {
    const results = await live.deliberate('board', [
      ...['answer', dataset('mmlu-medical', 'clinical_knowledge_test.csv'), '--limit', '20'],
      ...['--mode', 'base,agents', '--no-labels'],
      ...settings('maxPassages=1', 'maxQueries=1', 'maxRevisions=0', 'quotations=false', 'unexplainedFindings=false'),
    ]);
    const rows = results.map(({ questionId, mode, answer, correct }) => [questionId, mode, answer, correct].join('\t'));
    live.keep('board.tsv', rows.join('\n'));
    expect(results).toHaveLength(40);
  });
});
