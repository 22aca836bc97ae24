import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { projectRoot } from '#test/project-root';
import { summaryOf } from '../bundle/manifest';
import { type Figures, readFigures, scoreWithIntervals } from './figures';
import { CARD_FILE, cardText } from './model-card';

const shipped = join(projectRoot, 'assets/bundle');
const manifest = JSON.parse(readFileSync(join(shipped, 'bundle.json'), 'utf8'));
const cardOf = async (changes: Partial<Figures> = {}) =>
  cardText({ manifest, summary: summaryOf(manifest) } as any, { ...(await readFigures(shipped)), ...changes });

it("is what the shipped bundle's folder holds", async () => {
  expect(readFileSync(join(shipped, CARD_FILE), 'utf8')).toBe(await cardOf());
});

it('answers each of the 27 items of TRIPOD+AI, or says that it cannot', async () => {
  const cells = (await cardOf()).split('## TRIPOD+AI')[1]!.matchAll(/^\| (\d[^|]*)\||Items ([^,]*)/gm);
  const items = new Set([...cells].flatMap(([, cell, note]) => (cell ?? note)!.match(/\d+/g)!.map(Number)));
  expect([...items].sort((a, b) => a - b)).toEqual(Array.from({ length: 27 }, (_, index) => index + 1));
});

it('lists as unfilled only what this bundle lacks', async () => {
  // Risks of 20% and 80%, where a third and two thirds died: half the slope.
  const risks = Array.from({ length: 60 }, (_, row) => (row < 30 ? 0.2 : 0.8));
  const died = risks.map((risk, row) => (row % 3 === 0) === risk < 0.5);
  const subgroups = [scoreWithIntervals('survivors', [false, false], [0.1, 0.3])];
  const outOfFold = { models: [scoreWithIntervals('head', died, risks)], scenarios: [], subgroups };
  const [fresh, old] = [await cardOf({ notes: '', outOfFold }), await cardOf()];
  expect(fresh).toMatch(/\| head \| 30 \| 1\.00 \(.*\) \| -?0\.00 \(.*\) \| 0\.50 \(/);
  expect(fresh).toMatch(/\| survivors \| 0 \| 0\.00 \(0\.00 to 3\.29\) \| n\/a \| n\/a \|/);
  const unfilled = (card: string) => card.split('cannot fill in')[1]!.match(/Source and setting|Calibration slope/g);
  expect([unfilled(fresh), unfilled(old)]).toEqual([['Source and setting'], ['Calibration slope']]);
});
