import { z } from 'zod';
import { ConsiliumError } from '#engine';
import { countedIn } from '../attribution/counted';
import { type Chart, chartOf, withVariables } from '../features/chart';
import type { Coverage } from '../features/encoder';
import { standInsFor, withStandIns } from '../features/stand-ins';
import { dot, rounded, sigmoid } from '../maths';
import { type Danger, type ExpertsRequest, type ExpertsResult, type ExplainedRisk, TESTING } from '../pure';
import { calibrationSchema, type Line, lineFor } from './calibration';
import { dangersOf, dangerTermSchema, totalOf } from './danger';
import { EXPERT_NAMES, type ExpertModels } from './expert-models';
import { namedAsSent } from './named-as-sent';

/** The experts-only head: a weighted mean of the experts' calibrated log-odds, calibrated once more, plus danger. */
export const blendSchema = z.object({
  members: z
    .array(
      z.object({
        name: z.enum(EXPERT_NAMES),
        weight: z.number().positive(),
        calibration: calibrationSchema,
        /** Its mean Shapley value for `TESTING`, before calibration. This goes to the baseline, since every stay has tests. */
        typicalTesting: z.number().optional(),
      }),
    )
    .min(1),
  calibration: calibrationSchema,
  danger: dangerTermSchema.optional(),
});

export type Blend = z.infer<typeof blendSchema>;
type Member = Blend['members'][number];

export interface Risks {
  readonly risk: number;
  /** In the order of the blend's members. */
  readonly experts: readonly number[];
}

const RISK_DECIMALS = 6;
const DECIMALS = 4;
const LEAST_RISK = 10 ** -RISK_DECIMALS;

/** Never 0 or 1, so that it always has log-odds. */
export function riskOf(logOdds: number): number {
  return rounded(Math.min(1 - LEAST_RISK, Math.max(LEAST_RISK, sigmoid(logOdds))), RISK_DECIMALS);
}

const apply = ({ slope, intercept }: Line, raw: number): number => slope * raw + intercept;

function sharesOf(members: readonly Member[]): number[] {
  const total = members.reduce((sum, { weight }) => sum + weight, 0);
  return members.map(({ weight }) => weight / total);
}

function calibrated(members: readonly Member[], raw: readonly number[], coverage: Coverage): number[] {
  return members.map(({ calibration }, index) => apply(lineFor(calibration, coverage), raw[index]!));
}

export function meanLogOdds(members: readonly Member[], raw: readonly number[], coverage: Coverage): number {
  return dot(sharesOf(members), calibrated(members, raw, coverage));
}

/** The danger term is a sum over variables, so each one's part of it is also its Shapley value there. */
function explained(
  logOdds: number,
  shapley: Float64Array,
  players: readonly string[],
  dangers: readonly Danger[],
): ExplainedRisk {
  const dangerOf = (name: string): number => totalOf(dangers.filter(({ variable }) => variable === name));
  return {
    risk: riskOf(logOdds + totalOf(dangers)),
    baseline: riskOf(shapley.reduce((rest, value) => rest - value, logOdds)),
    attributions: Object.fromEntries(
      players.map((name, index) => [name, rounded(shapley[index]! + dangerOf(name), DECIMALS)]),
    ),
  };
}

type Question = Pick<ExpertsRequest, 'attachment' | 'experts' | 'variables'>;

const chartFor = ({ attachment, variables }: Question): Chart =>
  withVariables(chartOf(attachment), (name) => variables?.includes(name) ?? true);

/** Turns stays into calibrated risks. */
export class Assessor {
  constructor(
    readonly models: ExpertModels,
    private readonly blend: Blend,
  ) {}

  /** One stay, with embeddings and attributions. Its tensors hold no other stay. */
  async assess(request: Question): Promise<ExpertsResult> {
    const members = this.membersFor(request);
    const { encoder } = this.models;
    const sent = chartFor(request);
    const chart = withStandIns(sent, encoder.layout.standIns);
    const stay = encoder.encode(chart);
    const dangers = dangersOf(chart, stay.read, this.blend.danger);
    const names = members.map(({ name }) => name);
    const explanations = await Promise.all(names.map((name) => this.models.explain(name, stay)));
    const outputs = explanations.map(({ logOdds, shapley, embedding }, index) => {
      const { calibration, typicalTesting = 0 } = members[index]!;
      const line = lineFor(calibration, stay.coverage);
      const own = shapley.map((value, player) => (stay.read[player] === TESTING ? value - typicalTesting : value));
      return { logOdds: apply(line, logOdds), shapley: own.map((value) => line.slope * value), embedding };
    });

    // The head is linear in the experts' log-odds, so its Shapley values are the same mean of theirs.
    const shares = sharesOf(members);
    const mean = (pick: (output: (typeof outputs)[number]) => number): number => dot(shares, outputs.map(pick));
    const line = this.headLine(members, stay.coverage);
    const shapley = Float64Array.from(stay.read, (_, player) => line.slope * mean(({ shapley }) => shapley[player]!));
    const experts = outputs.map((output, index) => {
      const embedding = Array.from(output.embedding, (value) => rounded(value, DECIMALS));
      return [names[index]!, { ...explained(output.logOdds, output.shapley, stay.read, dangers), embedding }] as const;
    });
    const logOdds = mean((output) => output.logOdds);
    const result = {
      ...explained(apply(line, logOdds), shapley, stay.read, dangers),
      experts: Object.fromEntries(experts),
      unread: [...chart.series.keys()].filter((name) => !stay.read.includes(name)).sort(),
    };
    if (!encoder.readsDistances) return result;

    const credits = explanations.find(({ credits }) => credits)?.credits;
    const counted = countedIn({ encoder, chart, stay, credits }, result.attributions, dangers);
    const danger = dangers.map((it) => ({
      ...it,
      value: rounded(it.value, DECIMALS),
      logOdds: rounded(it.logOdds, DECIMALS),
    }));
    return namedAsSent({ ...result, counted, danger }, standInsFor(sent, encoder.layout.standIns));
  }

  /** The risk that `assess` gives each of these, and nothing else. They must all ask for the same experts. */
  async risksOnly(requests: readonly Question[]): Promise<Pick<ExpertsResult, 'risk'>[]> {
    const risks = await this.risks(requests.map(chartFor), this.membersFor(requests[0]!));
    return risks.map(({ risk }) => ({ risk }));
  }

  /** The risks alone, of many stays at once: for measuring a bundle, where attributions would only cost time. */
  async risks(sent: readonly Chart[], members: readonly Member[] = this.blend.members): Promise<Risks[]> {
    const { danger } = this.blend;
    const { encoder } = this.models;
    const charts = sent.map((chart) => withStandIns(chart, encoder.layout.standIns));
    const stays = charts.map((chart) => encoder.encode(chart));
    const byExpert = await Promise.all(members.map(({ name }) => this.models.logOdds(name, stays)));
    return stays.map(({ coverage, read }, index) => {
      const raw = byExpert.map((logOdds) => logOdds[index]!);
      const added = totalOf(dangersOf(charts[index]!, read, danger));
      return {
        risk: riskOf(apply(this.headLine(members, coverage), meanLogOdds(members, raw, coverage)) + added),
        experts: calibrated(members, raw, coverage).map((logOdds) => riskOf(logOdds + added)),
      };
    });
  }

  /** A lone expert is calibrated already. */
  private headLine(members: readonly Member[], coverage: Coverage): Line {
    return members.length > 1 ? lineFor(this.blend.calibration, coverage) : { slope: 1, intercept: 0 };
  }

  private membersFor({ experts }: Question): readonly Member[] {
    const members = experts ? [...new Set(experts)].map((name) => this.member(name)) : this.blend.members;
    if (!members.length) throw new ConsiliumError('no expert was asked for');
    return members;
  }

  private member(name: string): Member {
    const member = this.blend.members.find((candidate) => candidate.name === name);
    if (!member) throw new ConsiliumError(`the bundle has no expert named ${name}`);
    return member;
  }
}
