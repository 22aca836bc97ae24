import type { z, ZodType } from 'zod';
import type { NewEvent, Pinned, Subject } from './events';

/** The union of a workflow's events, from the schema of each type's data. */
export type EventOf<Schemas extends Record<string, ZodType>> = {
  [Type in keyof Schemas & string]: NewEvent<Type, z.infer<Schemas[Type]>>;
}[keyof Schemas & string];

/** Something to be done outside the workflow, as plain JSON. `kind` chooses the port. */
export interface EffectRequest {
  readonly kind: string;
  /** Bulky data that the stream already holds, such as the case. Only its digest is recorded again. */
  readonly attachment?: unknown;
}

/** The kind of request that no port performs: the deliberation waits until a person answers. */
export const PERSON = 'person';

/** Tokens and cost. A result that has a `usage` field of this shape is added to the totals. */
export interface Usage {
  readonly prompt: number;
  readonly completion: number;
  readonly cost?: number;
}

export interface UsageTotals extends Required<Usage> {
  /** Results that reported usage, refused ones included. */
  readonly calls: number;
}

/** What the engine knows when a step decides. `usage` includes the result in hand. */
export interface StepContext {
  readonly deliberationId: string;
  readonly usage: UsageTotals;
}

/** A result that the workflow cannot use. The engine records it and asks again. */
export interface Rejection {
  readonly rejected: string;
}

export interface RefusedAttempt<Result> {
  readonly result: Result;
  readonly reason: string;
}

export interface StepFailure {
  /** `rejected`: every attempt was refused. `unavailable`: the port gave up. */
  readonly kind: 'rejected' | 'unavailable';
  readonly cause: string;
}

interface StepIdentity {
  /** Unique in its deliberation, such as `opinion/2/seat1`. The engine adds `/try1` for each attempt. */
  readonly key: string;
  readonly stage: string;
}

/** A step that needs nothing from outside. It must write at least one event. */
export interface PureStep<Event extends NewEvent = NewEvent> extends StepIdentity {
  readonly request?: undefined;
  decide(result: undefined, context: StepContext): readonly Event[];
}

export interface EffectStep<
  Event extends NewEvent = NewEvent,
  Request extends EffectRequest = EffectRequest,
  Result = unknown,
> extends StepIdentity {
  /** May be a getter: the engine reads it only when it performs or checks the step. */
  readonly request: Request;
  /** The request's kind, where the request is costly to build. The engine asks for it after every event. */
  readonly kind?: Request['kind'];
  decide(result: Result, context: StepContext): readonly Event[] | Rejection;
  /** How many results may be refused before the step fails. Default 1. */
  readonly maxAttempts?: number;
  /** The request to make after a refused result. Default: the same again. */
  amend?(previous: RefusedAttempt<Result>): Request;
  /** Events that let the workflow go on without this step. Without them the deliberation fails. */
  fallback?(failure: StepFailure, context: StepContext): readonly Event[] | undefined;
}

export type Step<Event extends NewEvent = NewEvent> = PureStep<Event> | EffectStep<Event>;

/** A deliberation's row in lists. Each field can be filtered on. */
export interface Summary {
  /** The result in a few words: a verdict, a disease, an option's label. */
  readonly headline?: string;
  /** From 0 to 1. */
  readonly risk?: number;
  readonly dissent?: boolean;
  readonly departments?: readonly string[];
  readonly rounds?: number;
  readonly panel?: string;
  /** Where the patient lies. People who are limited to wards see only the records of theirs. */
  readonly ward?: string;
}

/** How a stream is found and shown without folding it. It is erased with the stream. */
export interface Presence {
  /** The names under which messages look for it. */
  readonly aliases?: readonly string[];
  /** Its row on its workflow's board, where the highest rank is first. With no rank, only reports read it. */
  readonly card?: { readonly rank?: number; readonly fields: object };
}

/**
 * A method of deliberation, free of I/O, clocks and randomness. A change to what it derives from
 * recorded results needs a new `version`, and the old one stays registered.
 */
export interface Workflow<State = unknown, Event extends NewEvent = NewEvent, Input = unknown> {
  readonly name: string;
  readonly version: number;
  /** Each stage, with the event types that wake it. A due stage that none of them wakes gets a wake message. */
  readonly stages: Readonly<Record<string, readonly string[]>>;
  /** The type of the first event, whose data is an `Opening<Input>`. */
  readonly openingEvent: string;
  readonly inputSchema: ZodType<Input>;
  /** The data of each event type that steps write or that comes from outside. */
  readonly eventSchemas: Readonly<Record<string, ZodType>>;
  /** Event types that come from outside, and that no step derives. */
  readonly externalEvents?: readonly string[];

  subject(input: Input): Subject;
  /** `pinned` is the same object for all deliberations with the same pins, so it can key a WeakMap. */
  start(input: Input, pinned: Pinned): State;
  /** Returns a new state. It sees the workflow's own events only. */
  evolve(state: State, event: Event): State;
  /** The steps now due. None means that the deliberation is complete. */
  next(state: State): readonly Step<Event>[];
  summarize(state: State): Summary;
  presence?(state: State): Presence | undefined;
}
