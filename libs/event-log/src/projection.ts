import { printable, type Presence, type Review, type Status, type Summary, type UsageTotals } from '#engine';
import { storable, storableJson } from './identifiers';

/** What lists and the sweeper know of a stream. It is written with each append, and follows from the events. */
export interface Projection {
  readonly status: Status;
  readonly due: readonly string[];
  readonly usage: UsageTotals;
  readonly summary: Summary;
  readonly review?: Review['decision'];
  readonly presence?: Presence;
}

const MAX_HEADLINE_LENGTH = 200;

export const PROJECTION_COLUMNS = `status text, due text[], prompt_tokens integer, completion_tokens integer,
  cost float8, headline text, risk float8, dissent boolean, departments text[], rounds integer, panel text, review text,
  aliases text[], rank float8, card text, ward text`;

/** Copies a row of PROJECTION_COLUMNS, named `change`, into `streams`. */
export const SET_PROJECTION = `status = change.status, due = change.due, prompt_tokens = change.prompt_tokens,
  completion_tokens = change.completion_tokens, cost = change.cost, headline = change.headline, risk = change.risk,
  dissent = change.dissent, departments = change.departments, rounds = change.rounds, panel = change.panel,
  review = change.review, aliases = change.aliases, rank = change.rank, card = change.card::jsonb,
  ward = change.ward`;

export function projectionRow({ status, due, usage, summary, review, presence }: Projection): object {
  return {
    ...summary,
    // A headline can be a model's words, and PostgreSQL refuses a NUL.
    headline: summary.headline && printable(summary.headline.slice(0, MAX_HEADLINE_LENGTH)),
    ward: summary.ward && storable(summary.ward),
    status,
    due,
    review,
    aliases: presence?.aliases?.map(storable),
    rank: presence?.card?.rank,
    card: presence?.card && storableJson(presence.card.fields),
    prompt_tokens: Math.round(usage.prompt),
    completion_tokens: Math.round(usage.completion),
    cost: usage.cost,
  };
}
