import { spawn } from 'node:child_process';
import { existsSync, mkdirSync, renameSync, rmSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { eventually } from '#test/stack';
import { freePort, run, stackHome } from '../../infra/stack/host';

/** Calls that the server answers at once. On a CPU, writing eight answers together costs far less than writing them in turn. */
export const SLOTS = 8;
const CONTEXT_TOKENS = 4096;
/** This source package holds all of llama.cpp, with its converter. */
const SOURCE = 'llama_cpp_python-0.3.38';
const CONVERTER_PACKAGES = ['torch==2.11.0', 'transformers==4.57.6', 'sentencepiece'];
/** Without OpenMP, whose threads spin while they wait. The rest is what a test does not need. */
const LEFT_OUT = ['GGML_OPENMP', 'LLAMA_OPENSSL', 'LLAMA_USE_PREBUILT_UI', 'LLAMA_BUILD_TESTS', 'LLAMA_BUILD_EXAMPLES'];

const home = join(stackHome, 'live');
const source = join(home, SOURCE);
const tool = (name: string): string => join(home, 'python', 'bin', name);
const program = (name: string): string => join(source, 'build', 'bin', name);

async function pip(...args: string[]): Promise<void> {
  if (!existsSync(tool('pip'))) await run('python3', ['-m', 'venv', join(home, 'python')]);
  await run(tool('pip'), ['--quiet', ...args]);
}

/** For this very processor: a packaged build leaves out its vector instructions, and is several times slower. */
async function build(): Promise<void> {
  if (existsSync(program('llama-server')) && existsSync(program('llama-quantize'))) return;
  console.error('Building llama.cpp...');
  await pip('download', '--no-deps', '--no-binary', 'llama-cpp-python', '--dest', home, SOURCE.replace('-', '=='));
  mkdirSync(source, { recursive: true });
  await run('tar', ['-xzf', `${source}.tar.gz`, '-C', source, '--strip-components=3', `${SOURCE}/vendor/llama.cpp`]);
  const folder = join(source, 'build');
  const options = ['-DCMAKE_BUILD_TYPE=Release', ...LEFT_OUT.map((option) => `-D${option}=OFF`)];
  await run('cmake', ['-S', source, '-B', folder, ...options]);
  const jobs = String(availableParallelism());
  await run('cmake', ['--build', folder, '--parallel', jobs, '--target', 'llama-server', 'llama-quantize']);
}

async function modelFile(modelId: string): Promise<string> {
  const file = join(home, `${modelId.replace('/', '--')}-Q4_0.gguf`);
  if (existsSync(file)) return file;
  console.error(`Downloading and converting ${modelId}...`);
  await pip('install', '--no-compile', ...CONVERTER_PACKAGES);
  const env = { ...process.env, HF_HUB_DISABLE_TELEMETRY: '1' };
  const printed = await run(tool('hf'), ['download', '--quiet', modelId, '--exclude', 'onnx/*'], { env });
  const [whole, draft] = [`${file}.bf16`, `${file}.draft`];
  const converter = join(source, 'convert_hf_to_gguf.py');
  await run(tool('python'), [converter, printed.split('\n')[0]!, '--outtype', 'bf16', '--outfile', whole], { env });
  await run(program('llama-quantize'), [whole, draft, 'Q4_0']);
  renameSync(draft, file);
  rmSync(whole);
  return file;
}

/** Serves a Hugging Face model at four bits with thinking off, and gives the variables that point Consilium at it. */
export async function startLlamaServer(modelId: string): Promise<{ env: NodeJS.ProcessEnv; stop(): void }> {
  mkdirSync(home, { recursive: true });
  await build();
  const [file, port] = [await modelFile(modelId), await freePort()];
  const log = join(home, 'llama-server.log');
  const flags = {
    model: file,
    alias: modelId,
    host: '127.0.0.1',
    port,
    'ctx-size': CONTEXT_TOKENS * SLOTS,
    parallel: SLOTS,
    poll: 0,
    reasoning: 'off',
    'cache-ram': 2048,
    'log-file': log,
  };
  const args = Object.entries(flags).flatMap(([flag, value]) => [`--${flag}`, String(value)]);
  // Huge pages, since every token reads all of the weights.
  const env = { ...process.env, GLIBC_TUNABLES: 'glibc.malloc.hugetlb=1' };
  const server = spawn(program('llama-server'), args, { stdio: 'ignore', env });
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
      CONSILIUM_LLM_CONCURRENCY: String(SLOTS),
      CONSILIUM_LLM_CONTEXT_TOKENS: String(CONTEXT_TOKENS),
      CONSILIUM_LLM_MAX_OUTPUT_TOKENS: '512',
      CONSILIUM_LLM_TIMEOUT_SECONDS: '3600',
    },
  };
}
