import { availableParallelism } from 'node:os';
import { join, resolve } from 'node:path';
import { messageOf, type Port } from '#engine';
import { Batcher } from '#event-log';
import { BundleShelf, compareResults, Split } from '#experts';
import type { BundleSummary, ExpertsRequest, ExpertsResult, FusionRequest, FusionResult } from '#experts/pure';
import { defineResource, packageFile, sharedFiles, type CheckResult, type Host } from '#platform';

/** One process assesses more stays a second than the stage around it can record, so more would only cost memory. */
const MOST_PROCESSES = 4;

export const bundles = defineResource({
  open(host): BundleShelf {
    const { settings } = host;
    const shipped = packageFile('assets', 'bundle');
    return new BundleShelf({
      current: resolve(settings.bundle ?? shipped),
      shipped,
      released: packageFile('assets', 'released'),
      archive: join(settings.dataDir, 'bundles'),
      shared: sharedFiles(host, 'bundle'),
      processes: Math.max(1, Math.min(MOST_PROCESSES, availableParallelism() - 1)),
    });
  },
  close: (shelf) => shelf.close(),
});

export async function pinBundle(host: Host): Promise<BundleSummary> {
  const shelf = await host.use(bundles);
  const bundle = await shelf.current();
  await shelf.archive(bundle).catch((error: unknown) => {
    if (host.settings.databaseUrl) return;
    const risk = 'so its deliberations can be retried only while it stays configured';
    host.signals.emit('warning', `cannot keep a copy of bundle ${bundle.summary.id}, ${risk}: ${messageOf(error)}`);
  });
  await shelf.share(bundle);
  return bundle.summary;
}

export async function shareDataFolder(host: Host): Promise<string[]> {
  return (await (await host.use(bundles)).shareArchive()).map((id) => `bundle ${id}`);
}

export async function readSplit(host: Host): Promise<Split> {
  return Split.read((await (await host.use(bundles)).current()).folder);
}

export async function port(host: Host): Promise<Port<ExpertsRequest | FusionRequest, ExpertsResult | FusionResult>> {
  const shelf = await host.use(bundles);
  const queues = new Map<string, Batcher<ExpertsRequest, Pick<ExpertsResult, 'risk'>>>();

  /** Stays that want their risk at the same moment share a call of each expert. */
  function riskAmongOthers(bundleId: string, request: ExpertsRequest): Promise<Pick<ExpertsResult, 'risk'>> {
    const name = [bundleId, ...(request.experts ?? [])].join();
    if (!queues.has(name)) {
      const run = async (batch: readonly ExpertsRequest[]): Promise<Pick<ExpertsResult, 'risk'>[]> =>
        (await shelf.pinned(bundleId)).assessor.risksOnly(batch);
      queues.set(name, new Batcher({ run }));
    }
    return queues.get(name)!.add(request);
  }

  return {
    async perform(request, { pinned }) {
      const { id } = pinned.bundle as BundleSummary;
      if (request.kind === 'experts' && request.riskOnly) return riskAmongOthers(id, request);
      const bundle = await shelf.pinned(id);
      return request.kind === 'experts'
        ? bundle.assessor.assess(request)
        : bundle.fuse(request.head, request.attachment);
    },
    compare: compareResults,
  };
}

export async function check(host: Host): Promise<CheckResult[]> {
  const name = 'model bundle';
  try {
    const bundle = await (await host.use(bundles)).current();
    await bundle.checkAgreement();
    const { id, name: data, experts, heads } = bundle.summary;
    const panels = [...new Set(heads.map(({ panel }) => panel))].join(', ') || 'no panel';
    return [{ name, ok: true, detail: `${id} (${data}): ${experts.length} experts run; report-aware for ${panels}` }];
  } catch (error) {
    const fix = host.settings.bundle
      ? "Point --bundle at a folder that 'consilium train' wrote, or leave it out for the shipped bundle."
      : 'Install Consilium again, on a platform that onnxruntime-node supports.';
    return [{ name, ok: false, detail: messageOf(error), fix }];
  }
}
