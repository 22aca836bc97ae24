import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { basename, join, resolve } from 'node:path';
import { ConsiliumError, UsageError } from '#engine';
import { hasCode } from '../files';
import { KNOWN_ENCODERS, KNOWN_RERANKERS } from './known-models';
import type { ModelFiles } from './model-files';

/**
 * Converts a model's PyTorch weights with `script`, under uv, and returns the folders written.
 * Without `out` they go where the model is looked for, so that its name then works as a setting.
 */
export async function exportEncoder(name: string, script: string, files: ModelFiles, out?: string): Promise<string[]> {
  const known = KNOWN_ENCODERS.get(name) ?? KNOWN_RERANKERS.get(name);
  if (known?.revision) throw new UsageError(`${name} is published as ONNX, and is downloaded when it is first used`);
  const models = [known?.model ?? name, ...(known?.queryModel ? [known.queryModel] : [])];
  const env = { ...process.env, HF_ENDPOINT: files.hub, ...(files.offline && { HF_HUB_OFFLINE: '1' }) };
  const folders: string[] = [];
  for (const model of models) {
    const home = files.folderOf({ model });
    const folder = out === undefined ? home : resolve(models.length > 1 ? join(out, basename(model)) : out);
    const child = spawn('uv', ['run', '--script', script, '--', model, folder], { env, stdio: ['ignore', 2, 2] });
    const [status] = await once(child, 'exit').catch((error: unknown) => {
      throw hasCode(error, 'ENOENT')
        ? new UsageError('Exporting needs uv, which sets up Python: pip install uv')
        : error;
    });
    if (status !== 0) throw new ConsiliumError(`${model} could not be exported; the cause is above`);
    folders.push(folder);
  }
  return folders;
}
