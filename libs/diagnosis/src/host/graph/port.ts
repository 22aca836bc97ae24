import type { Port } from '#engine';
import { defineResource, sectionOf, sharedFiles, type CheckResult, type Host } from '#platform';
import { graphName, type DiagnosisOptions } from '../../rules';
import { UMLS_SETTINGS } from '../umls-settings';
import type { Graphs } from './graphs';

export const graphs = defineResource<Graphs>({
  async open(host) {
    const { settings } = host;
    const { Graphs } = await import('./graphs.js');
    return new Graphs(settings.dataDir, sectionOf(settings, UMLS_SETTINGS), sharedFiles(host, 'graph'));
  },
  close: (opened) => opened.close(),
});

export function port(host: Host): Promise<Port> {
  return host.use(graphs);
}

export async function check(host: Host): Promise<CheckResult[]> {
  const opened = await host.use(graphs);
  const pin = await opened.pin(host.options<DiagnosisOptions>('diagnosis').graph);
  if (pin.source === 'umls') await opened.probeUmls();
  return [{ name: 'graph', ok: true, detail: graphName(pin) }];
}

export async function shareDataFolder(host: Host): Promise<string[]> {
  return (await (await host.use(graphs)).store.shareFolder()).map((name) => `graph ${name}`);
}
