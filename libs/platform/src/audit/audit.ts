import {
  ConflictError,
  DELIBERATION_REVIEWED,
  InputError,
  NotFoundError,
  printable,
  reviewSchema,
  type Review,
} from '#engine';
import {
  findEachPatient,
  placeHold,
  readHolds,
  recordAccess,
  releaseHold,
  type AccessDetails,
  type AccessPage,
  type Hold,
  type Target,
} from '#event-log';
import type { Submitted } from '../deliberations';
import { plainIssue } from '../plain-issues';
import { findAccesses, type AccessQuery } from './accesses';
import { archive, type ArchiveReport, type ArchiveRequest } from './archive';
import {
  eraseFromArchives,
  planArchiveErasure,
  withArchives,
  type ArchiveReach,
  type Reaching,
} from './archive-erasure';
import { archiveFolders } from './archive-files';
import { diff, type Diff } from './diff';
import {
  eraseTarget,
  nothingFound,
  planErasure,
  type ErasureNeeds,
  type ErasureReport,
  type ErasureTarget,
} from './erase';
import { exportDeliberations, verifyExport } from './export-file';
import type { ExportFile } from './export-format';
import { fork, type ForkNeeds, type ForkRequest } from './fork';
import { forgetCheckpoint } from './sealer';
import { rotateSigningKey, type Rotation } from './signing-key';
import type { VerifyReport } from './verdict';
import { verifyLog, type VerifyNeeds, type VerifyOptions } from './verify';

/** The auditor's use cases. Ids are whole deliberation ids. Those that take `by` write the access log themselves. */
export class Audit {
  constructor(private readonly host: VerifyNeeds & ForkNeeds & ErasureNeeds) {}

  verify(options: VerifyOptions = {}): Promise<VerifyReport> {
    return verifyLog(this.host, options);
  }

  verifyExport(json: unknown, options?: Pick<VerifyOptions, 'key' | 'deep'>): Promise<VerifyReport> {
    return verifyExport(this.host, json, options);
  }

  async rotateSigningKey(options: { lost?: boolean }, by: string): Promise<Rotation> {
    const rotation = await rotateSigningKey(this.host, options);
    await this.logAccess(by, 'rotate the signing key');
    return rotation;
  }

  async forgetCheckpoint(by: string): Promise<void> {
    await this.logAccess(by, 'forget the kept checkpoint');
    await forgetCheckpoint(this.host);
  }

  /** Returns once the fork is opened. The same change to the same parent is the same fork. */
  async fork(id: string, request: ForkRequest, by: string): Promise<Submitted> {
    const forked = await fork(this.host, id, request);
    await this.logAccess(by, 'fork', [id]);
    return forked;
  }

  async diff(firstId: string, secondId: string, by: string): Promise<Diff> {
    const { deliberations, workflows } = this.host;
    const difference = diff(workflows, await deliberations.view(firstId), await deliberations.view(secondId));
    await this.logAccess(by, 'diff', [firstId, secondId]);
    return difference;
  }

  async export(ids: readonly string[], by: string): Promise<ExportFile> {
    const file = await exportDeliberations(this.host, ids, by);
    await this.logAccess(by, 'export', ids);
    return file;
  }

  archive(request: ArchiveRequest, by: string): Promise<ArchiveReport> {
    return archive(this.host, request, by);
  }

  /** `archives` are folders to reach, besides those of the settings. */
  async planErasure(target: ErasureTarget, by: string, archives?: readonly string[]): Promise<Reaching<ErasureReport>> {
    const folders = archiveFolders(this.host.settings, archives);
    const plan = await planErasure(this.host, target);
    await this.logAccess(by, 'plan an erasure', plan.deliberationIds);
    return withArchives(plan, await planArchiveErasure(this.host, plan.deliberationIds, folders));
  }

  async erase(target: ErasureTarget, by: string, archives?: readonly string[]): Promise<Reaching<ErasureReport>> {
    const folders = archiveFolders(this.host.settings, archives);
    const report = await eraseTarget(this.host, target, by, folders).catch(async (error: unknown) => {
      if (!(error instanceof NotFoundError)) throw error;
      // It may repeat an erasure that was cut short, or that was not given these folders.
      const { reached } = await eraseFromArchives(this.host, folders);
      if (reached.length === 0) throw error;
      throw new NotFoundError(`${error.message}. What was erased before is now gone from ${reached.join(', ')} too.`);
    });
    return withArchives(report, await eraseFromArchives(this.host, folders, { ids: report.deliberationIds }));
  }

  /** Brings every erasure so far to the archives in these folders. */
  eraseFromArchives(archives: readonly string[]): Promise<ArchiveReach> {
    return eraseFromArchives(this.host, archiveFolders(this.host.settings, archives), { everHeld: true });
  }

  /** Places or releases a legal hold. False if the target, which may be just a case id, was in that state already. */
  async hold(
    held: string | Target,
    { release, reason }: { release?: boolean; reason?: string },
    by: string,
  ): Promise<boolean> {
    const log = await this.host.log();
    const target = typeof held === 'string' ? { caseId: held } : held;
    const { changed, deliberationIds } = release
      ? await releaseHold(log, target)
      : await placeHold(log, target, by, reason && printable(reason));
    if (deliberationIds.length === 0) throw await nothingFound(this.host, target);
    if (changed) await this.logAccess(by, release ? 'release' : 'hold', deliberationIds);
    return changed;
  }

  /** All holds, or those that keep the target from being erased. */
  async holds(target?: Target): Promise<Hold[]> {
    const { manager } = (await this.host.log()).dataSource;
    return readHolds(manager, target && (await findEachPatient(manager, target)));
  }

  async review(id: string, review: Review): Promise<void> {
    const issue = reviewSchema.safeParse(review, { error: plainIssue }).error?.issues[0];
    if (issue) throw new InputError(`${issue.path.join('.') || 'review'} ${issue.message}`);
    if (review.decision === 'override' && !review.note.trim())
      throw new InputError('an override needs a note that says why');
    const { status } = await this.host.deliberations.view(id);
    if (status !== 'completed') {
      throw new ConflictError(`deliberation ${id} has no result to review: its status is ${status}`);
    }
    await this.host.deliberations.record(id, [{ type: DELIBERATION_REVIEWED, data: review }]);
  }

  async logAccess(actor: string, action: string, ids: readonly string[] = [], details?: AccessDetails): Promise<void> {
    await recordAccess((await this.host.log()).dataSource, actor, action, ids, details);
  }

  accesses(query: AccessQuery = {}): Promise<AccessPage> {
    return findAccesses(this.host, query);
  }
}
