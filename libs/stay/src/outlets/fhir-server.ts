import { z } from 'zod';
import { sectionOf, type CheckResult, type DeliberatingHost, type Host, type RunningConnection } from '#platform';
import { describeBacklog, startCourier } from './courier';
import { ASSESSMENT_SYSTEM, riskAssessmentOf } from './fhir-resources';
import { fhirTokens, type Tokens } from './fhir-tokens';
import { checkBy, exchangeOf, jsonOf, NotTaken, requireSuccess, type Answer, type Exchange } from './http';
import { below, FHIR_SETTINGS } from './settings';

const NAME = 'fhir';
const FHIR_JSON = 'application/fhir+json';

const outcomeSchema = z.object({
  issue: z.array(
    z.object({ diagnostics: z.string().optional(), details: z.object({ text: z.string() }).partial().optional() }),
  ),
});

/** The RiskAssessments of one server, each found by its identifier. */
class FhirServer {
  private readonly base: string;
  private readonly exchange: Exchange;
  private readonly tokens: Tokens;

  constructor(host: Pick<Host, 'settings'>) {
    const settings = sectionOf(host.settings, FHIR_SETTINGS);
    this.base = settings.url!;
    this.exchange = exchangeOf(host);
    this.tokens = fhirTokens(settings, this.exchange);
  }

  get host(): string {
    return new URL(this.base).host;
  }

  /** A conditional update (R4, http.html#cond-update) makes the resource or replaces it, so a repeat doubles nothing. */
  async put(series: string, resource: object): Promise<void> {
    const headers = { 'content-type': `${FHIR_JSON}; charset=utf-8`, prefer: 'return=minimal' };
    await this.request(series, { method: 'PUT', body: JSON.stringify(resource) }, headers);
  }

  search(series: string): Promise<Answer> {
    return this.request(series, { method: 'GET' });
  }

  private async request(series: string, request: RequestInit, own: Record<string, string> = {}): Promise<Answer> {
    const url = below(this.base, 'RiskAssessment');
    url.searchParams.set('identifier', `${ASSESSMENT_SYSTEM}|${series}`);
    const token = await this.tokens.get();
    const headers = { ...own, accept: FHIR_JSON, ...(token && { authorization: `Bearer ${token}` }) };
    const answer = await this.exchange(url, { ...request, headers });
    if (answer.status === 401) this.tokens.forget();
    const issues = outcomeSchema.safeParse(jsonOf(answer)).data?.issue;
    const detail = issues?.flatMap(({ diagnostics, details }) => diagnostics ?? details?.text ?? []).join('; ');
    requireSuccess(answer, 'the FHIR server', token ? detail?.replaceAll(token, '[hidden]') : detail);
    // Such as a proxy's page for signing in.
    if (/html/i.test(answer.headers.get('content-type') ?? ''))
      throw new NotTaken(`${this.host} answered with a web page`);
    return answer;
  }
}

export function start(host: DeliberatingHost): Promise<RunningConnection> {
  const server = new FhirServer(host);
  return startCourier(host, {
    name: NAME,
    async compose({ kind, streamId, wasOffered }, bulletin) {
      const { current, critical, stay, pending, series } = bulletin;
      const hasNews = {
        critical: critical.length > 0 && (stay ?? pending),
        result: current || wasOffered,
        // Or else the risk would stay in the wrong patient's chart.
        patient: wasOffered,
      };
      if (!hasNews[kind]) return undefined;
      const resource = await riskAssessmentOf(host, bulletin, streamId);
      return () => server.put(series, resource);
    },
  });
}

/** It searches as an update would, and writes nothing. */
export function check(host: Host): Promise<CheckResult[]> {
  return checkBy(NAME, "Check CONSILIUM_FHIR_URL, which is the server's base, and the credentials.", async () => {
    const server = new FhirServer(host);
    const { text } = await server.search('check');
    if (!/"resourceType"\s*:\s*"Bundle"/.test(text)) throw new NotTaken(`${server.host} gave no Bundle for a search`);
    return `${server.host} can be searched; ${await describeBacklog(host, NAME)}`;
  });
}
