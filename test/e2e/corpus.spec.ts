import { once } from 'node:events';
import { existsSync, mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { WITHOUT_ENCODER, workspace } from '#test/cli';
import { tinyEncoder } from '#test/knowledge-models';
import { eventually } from '#test/stack';

describe('consilium corpus', () => {
  it('adds a folder, skips its bad file, searches, and removes', async () => {
    const cli = await workspace(WITHOUT_ENCODER);
    mkdirSync(join(cli.dir, 'docs'));
    const records = Array.from({ length: 12 }, (_, n) =>
      JSON.stringify({ title: `Ataxia ${n}`, content: `Type ${n}.` }),
    );
    cli.write('docs/ataxias.jsonl', records.join('\n'));
    cli.write('docs/broken.pdf', 'not a PDF');
    cli.write('docs/chorea.html', '<h1>Chorea</h1><p>It flows.');

    const added = await cli.run(['corpus', 'add', 'docs', '--corpus', 'neurology']);
    expect(added).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/Skipped .*broken.pdf: it is not a readable PDF/),
    });
    expect(added.stdout).toContain('Corpus neurology has 13 passages');
    const found = await cli.run(['corpus', 'search', 'ataxia']);
    expect(found.stdout.match(/^ ?\d+\. Ataxia \d+$/gm)).toHaveLength(10);

    expect((await cli.run(['corpus', 'remove', 'neurology', 'docs/ataxias.jsonl'])).stdout).toContain('Removed 1 file');
    expect((await cli.run(['corpus', 'list', '--format', 'jsonl'])).lines).toMatchObject([
      { name: 'starter' },
      { name: 'neurology', files: 1, passages: 1 },
    ]);
  });

  it('finishes after kill -9 with the same command', async () => {
    const cli = await workspace(WITHOUT_ENCODER);
    cli.write('consilium.yaml', { knowledge: { encoder: tinyEncoder(), indexers: 1, modelsDir: 'models' } });
    const env = { CONSILIUM_KNOWLEDGE_ENCODER: undefined };
    const records = Array.from({ length: 1000 }, (_, n) =>
      JSON.stringify({ content: n === 999 ? 'kidney' : `stroke ${n}` }),
    );
    const add = ['corpus', 'add', cli.write('many.jsonl', records.join('\n')), '--format', 'jsonl'];

    const child = cli.spawn(add, { env });
    const closed = once(child, 'close');
    const vectors = join(cli.dataDir, 'knowledge', 'default', 'vectors');
    await eventually('the first vectors', () => existsSync(vectors) && readdirSync(vectors).length, { everyMs: 5 });
    child.kill('SIGKILL');
    await closed;

    expect((await cli.run(add, { env })).lines).toMatchObject([
      { added: 0, unchanged: 1, passages: 1000, vectors: 1000 },
    ]);
    const found = await cli.run(['corpus', 'search', 'renal', '--corpus', 'default', '--format', 'jsonl'], { env });
    expect(found.lines[0]).toMatchObject({ rank: 1, text: 'kidney' });
  });
});
