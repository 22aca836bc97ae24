import { spawn } from 'node:child_process';
import { existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { projectRoot } from '#test/project-root';
import { eventually } from '#test/stack';
import { freePort, run, stackHome } from '../../infra/stack/host';

const CONTEXT_TOKENS = 8192;
const CONVERTER_PACKAGES = ['gguf==0.19.0', 'huggingface_hub==2.8.0', 'safetensors==0.8.0'];
const home = join(stackHome, 'live');

async function llamaServerProgram(): Promise<string> {
  if (await run('llama-server', ['--version']).catch(() => undefined)) return 'llama-server';
  const program = join(home, 'llama.cpp', 'bin', 'llama-server');
  if (!existsSync(program)) {
    console.error('Installing llama.cpp from conda-forge...');
    await run('micromamba', [
      'create',
      '-y',
      '-q',
      '-p',
      join(home, 'llama.cpp'),
      '-c',
      'conda-forge',
      'llama.cpp=*=cpu*',
    ]).catch((cause: unknown) => {
      throw new Error('Put llama-server or micromamba on the PATH, or set CONSILIUM_LLM_URL and CONSILIUM_LLM_MODEL.', {
        cause,
      });
    });
  }
  return program;
}

async function modelFile(modelId: string): Promise<string> {
  const file = join(home, `${modelId.replace('/', '--')}.gguf`);
  if (existsSync(file)) return file;
  console.error(`Downloading and converting ${modelId}...`);
  const python = join(home, 'converter', 'bin', 'python');
  await run('python3', ['-m', 'venv', join(home, 'converter')]);
  await run(python, ['-m', 'pip', 'install', '--quiet', ...CONVERTER_PACKAGES]);
  await run(python, [join(projectRoot, 'test/live/convert-to-gguf.py'), modelId, file], {
    env: { ...process.env, HF_HUB_DISABLE_TELEMETRY: '1' },
  });
  return file;
}

/** Serves a Hugging Face model with llama.cpp, and gives the variables that point Consilium at it. */
export async function startLlamaServer(modelId: string): Promise<{ env: NodeJS.ProcessEnv; stop(): void }> {
  mkdirSync(home, { recursive: true });
  const [program, file, port] = [await llamaServerProgram(), await modelFile(modelId), await freePort()];
  const log = join(home, 'llama-server.log');
  const flags = {
    model: file,
    alias: modelId,
    host: '127.0.0.1',
    port,
    'ctx-size': CONTEXT_TOKENS,
    parallel: 1,
    'cache-ram': 1024,
    'log-file': log,
  };
  const args = Object.entries(flags).flatMap(([flag, value]) => [`--${flag}`, String(value)]);
  const server = spawn(program, args, { stdio: 'ignore' });
  const stop = (): void => void server.kill();
  process.once('exit', stop);
  await eventually(
    `llama-server (see ${log})`,
    async () => server.exitCode !== null || (await fetch(`http://127.0.0.1:${port}/health`)).ok,
  );
  if (server.exitCode !== null) throw new Error(`llama-server did not start. See ${log}.`);
  return {
    stop,
    env: {
      CONSILIUM_LLM_URL: `http://127.0.0.1:${port}/v1`,
      CONSILIUM_LLM_MODEL: modelId,
      CONSILIUM_LLM_KIND: 'llama.cpp',
      CONSILIUM_LLM_CONCURRENCY: '1',
      CONSILIUM_LLM_CONTEXT_TOKENS: String(CONTEXT_TOKENS),
      CONSILIUM_LLM_MAX_OUTPUT_TOKENS: '512',
      CONSILIUM_LLM_TIMEOUT_SECONDS: '3600',
    },
  };
}
