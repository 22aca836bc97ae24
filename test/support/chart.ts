import { execFile } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { helm } from '../../infra/stack/programs';
import { scratchFolder } from './data-folder';
import { projectRoot } from './project-root';

/** Runs `helm VERB consilium CHART` with these values, and returns what it printed. It reads no kubeconfig but `kubeconfig`. */
export async function runHelm(
  verb: string,
  values: object,
  flags: string[] = [],
  kubeconfig?: string,
): Promise<string> {
  const home = scratchFolder();
  writeFileSync(join(home, 'values.json'), JSON.stringify(values));
  const args = [verb, 'consilium', join(projectRoot, 'infra/helm/consilium'), '--values', 'values.json', ...flags];
  const env = { HOME: home, KUBECONFIG: kubeconfig ?? join(home, 'none') };
  return (await promisify(execFile)(await helm(), args, { cwd: home, env, maxBuffer: 1 << 26 })).stdout;
}

/** Turns on every optional service. */
export const EVERY_SERVICE = {
  kafka: { brokers: ['kafka:9092'] },
  mllp: { enabled: true },
  webhook: { url: 'https://ward.example/hook' },
  fhir: { url: 'https://ehr.example/fhir' },
  networkPolicy: { mllpFrom: [{ ipBlock: { cidr: '192.0.2.0/24' } }] },
};
