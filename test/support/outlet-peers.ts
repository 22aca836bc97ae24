// The other systems that the outlets talk to, each on a free loopback port.
import { generateKeyPairSync, randomBytes, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { exportJWK, jwtVerify, SignJWT } from 'jose';
import { Webhook } from 'standardwebhooks';

export interface Reply {
  readonly status: number;
  readonly headers?: Record<string, string>;
  readonly body?: unknown;
}

async function listen(answer: (request: IncomingMessage, body: string) => Reply | Promise<Reply>) {
  const server = createServer(async (request, response) => {
    // A sender may be killed in mid-request.
    const sent = await text(request).catch(() => undefined);
    if (sent === undefined) return;
    const { status, headers, body } = await answer(request, sent);
    response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    stop: () => (server.close(), server.closeAllConnections()),
  };
}

/** A webhook's receiver, which checks each signature with the specification's own library. */
export async function startReceiver() {
  const secret = `whsec_${randomBytes(32).toString('base64')}`;
  const attempts: { id: string; path: string; type: string; data: any; status?: number }[] = [];
  const receiver = {
    secret,
    attempts,
    usualStatus: 204,
    /** By case id. Any other gets the usual status. */
    replies: new Map<string, () => Reply | Promise<Reply>>(),
    tried: (caseId: string) => attempts.filter(({ data }) => data.caseId === caseId),
    taken: (caseId: string) => receiver.tried(caseId).filter(({ status }) => status === 204),
  };
  const server = await listen(async ({ method, headers, url }, body) => {
    if (method !== 'POST') return { status: 405 };
    const message = new Webhook(secret).verify(body, headers as Record<string, string>) as any;
    const attempt = { ...message, id: headers['webhook-id'], path: url };
    attempts.push(attempt);
    const reply = (await receiver.replies.get(message.data.caseId)?.()) ?? { status: receiver.usualStatus };
    attempt.status = reply.status;
    return reply;
  });
  return Object.assign(receiver, server);
}

/** Medplum's FHIR router and validator, behind a token endpoint that follows SMART backend services. */
export async function startFhirServer() {
  const core = await import('@medplum/core');
  const { readJson } = await import('@medplum/definitions');
  const { FhirRouter, MemoryRepository, makeSimpleRequest } = await import('@medplum/fhir-router');
  const resources = readJson('fhir/r4/profiles-resources.json');
  const needed = ['Resource', 'DomainResource', 'RiskAssessment', 'Provenance', 'Bundle', 'OperationOutcome'];
  core.indexStructureDefinitionBundle(readJson('fhir/r4/profiles-types.json'));
  core.indexStructureDefinitionBundle({
    ...resources,
    entry: resources.entry.filter((it: any) => needed.includes(it.resource.id)),
  });
  core.indexSearchParameterBundle(readJson('fhir/r4/search-parameters.json'));
  const [router, repository] = [new FhirRouter(), new MemoryRepository()];
  const { publicKey, privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-384' });
  const tokens = new Set<string>();

  async function grant(form: URLSearchParams): Promise<Reply> {
    const expected = { issuer: 'consilium', subject: 'consilium', audience: `${server.url}/token`, typ: 'JWT' };
    const isSigned = await jwtVerify(form.get('client_assertion')!, publicKey, {
      ...expected,
      requiredClaims: ['exp', 'jti'],
    }).then(
      ({ protectedHeader }) => protectedHeader.kid === 'k1',
      () => false,
    );
    if (!isSigned || form.get('grant_type') !== 'client_credentials')
      return { status: 400, body: { error: 'invalid_client' } };
    const token = randomUUID();
    tokens.add(token);
    return {
      status: 200,
      body: { access_token: token, token_type: 'bearer', expires_in: 300, scope: form.get('scope') },
    };
  }

  const server = await listen(async ({ method, url, headers }, body) => {
    if (url === '/token') return grant(new URLSearchParams(body));
    if (!tokens.has(headers.authorization?.replace('Bearer ', '') ?? '')) return { status: 401 };
    const resource = body ? JSON.parse(body) : undefined;
    try {
      // The repository itself would take an invalid resource.
      if (resource) core.validateResource(resource);
      if (resource && fhir.refuses(resource)) throw new Error('Patient is not known');
    } catch (error) {
      return { status: 422, body: core.normalizeOperationOutcome(error) };
    }
    const request = makeSimpleRequest(method as 'GET', url!.replace('/fhir', ''), resource);
    const [outcome, answer] = await router.handleRequest(request, repository);
    return { status: core.getStatus(outcome), body: answer ?? outcome };
  });

  const fhir = {
    ...server,
    tokens,
    refuses: (_resource: any): boolean => false,
    validate: core.validateResource,
    env: {
      CONSILIUM_FHIR_URL: `${server.url}/fhir/`,
      CONSILIUM_FHIR_CLIENT_ID: 'consilium',
      CONSILIUM_FHIR_KEY_ID: 'k1',
      CONSILIUM_FHIR_PRIVATE_KEY: privateKey.export({ type: 'pkcs8', format: 'pem' }) as string,
      CONSILIUM_FHIR_TOKEN_URL: `${server.url}/token`,
    },
    async assessmentsOf(caseId: string): Promise<any[]> {
      const all = await repository.searchResources<any>({ resourceType: 'RiskAssessment', count: 1000 });
      return all.filter(({ identifier }) => identifier.some((it: any) => it.value === caseId));
    },
  };
  return fhir;
}

/** An EHR that publishes its key, and signs a token for each call. */
export async function startEhr(publicUrl: string) {
  const issuer = 'https://ehr.example';
  const { publicKey, privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-384' });
  const keys = [{ ...(await exportJWK(publicKey)), kid: 'e1' }];
  const server = await listen(() => ({ status: 200, body: { keys } }));
  return {
    ...server,
    env: { CONSILIUM_CDS_ISSUER: issuer, CONSILIUM_CDS_JWKS_URL: server.url, CONSILIUM_OUTLETS_PUBLIC_URL: publicUrl },
    tokenFor(path: string, claims: object = {}, key: any = privateKey, alg = 'ES384'): Promise<string> {
      const iat = Math.floor(Date.now() / 1000);
      return new SignJWT({ iss: issuer, aud: publicUrl + path, iat, exp: iat + 300, jti: randomUUID(), ...claims })
        .setProtectedHeader({ alg, kid: 'e1', typ: 'JWT' })
        .sign(key);
    },
  };
}
