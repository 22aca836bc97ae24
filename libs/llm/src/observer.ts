import type { FailureKind } from './pure/failure-kinds';
import type { ChatResult } from './pure/chat';

/** Names a call without any of its text. */
export interface CallIdentity {
  readonly deliberationId: string;
  readonly workflow: string;
  readonly stage: string;
  readonly role: string;
  readonly round?: number;
  readonly provider: string;
  readonly model: string;
}

export interface Retry {
  readonly kind: FailureKind;
  /** A sentence for users, with none of the server's own words, which may quote the prompt. */
  readonly problem: string;
  readonly waitMs: number;
  /** The endpoint was answering until now. */
  readonly startsOutage: boolean;
}

/** Hears of each response as it arrives, before anything can go wrong with recording it. */
export interface ModelObserver {
  answered?(call: CallIdentity, result: ChatResult): void;
  /** A request was sent and no response was read, so its tokens are unknown. */
  lost?(call: CallIdentity): void;
  retrying?(call: CallIdentity, retry: Retry): void;
  failed?(call: CallIdentity, kind: FailureKind): void;
}

export interface EndpointLoad {
  readonly provider: string;
  readonly inUse: number;
  readonly limit: number;
  readonly waiting: number;
  readonly failing: boolean;
}
