import { NotFoundError, UsageError } from '#engine';
import { recordAccess, type DeliveryFilter, type OwedDelivery } from '#event-log';
import type { Host } from '#platform';
import { OUTLETS } from './declarations';

export const MOST_LISTED = 1000;

type Needs = Pick<Host, 'log' | 'settings'>;

/** What was refused or is waiting. It names cases, and so is in the access log. */
export async function listDeliveries(host: Needs, filter: DeliveryFilter, by: string): Promise<OwedDelivery[]> {
  const { deliveries, dataSource } = await host.log();
  const rows = await deliveries.list(filter, MOST_LISTED);
  await recordAccess(dataSource, by, 'list deliveries', [], { listed: rows.map((row) => row.deliberationId) });
  return rows;
}

/** Has the outlets' services try at once, with what is current then. Returns how many deliveries that is. */
export async function resendDeliveries(host: Needs, filter: DeliveryFilter, by: string): Promise<number> {
  const { deliveries, dataSource } = await host.log();
  const named = filter.ids && (await deliveries.list(filter, filter.ids.length));
  const unknown = filter.ids?.find((id) => !named?.some((it) => it.id === id));
  if (unknown) throw new NotFoundError(`no delivery that is waiting or was refused has the id '${unknown}'`);
  const streams = await deliveries.resend(filter);
  await recordAccess(dataSource, by, 'resend', [...new Set(streams)]);
  return streams.length;
}

/** A service that still ran would be given nothing, and nobody would be told. */
export async function closeOutlet(host: Needs, name: string, by: string): Promise<void> {
  const set = OUTLETS.find((outlet) => outlet.name === name && outlet.isSet(host.settings));
  if (set) throw new UsageError(`the outlet ${name} is still set. Remove ${set.turnedOnBy}, and stop its service.`);
  const { deliveries, dataSource } = await host.log();
  if (!(await deliveries.close(name))) throw new NotFoundError(`the outlet ${name} is not open`);
  await recordAccess(dataSource, by, `close outlet ${name}`, []);
}
