import { randomUUID } from 'node:crypto';
import type { AddressInfo } from 'node:net';
import { NestFactory } from '@nestjs/core';
import { FastifyAdapter, type NestFastifyApplication } from '@nestjs/platform-fastify';
import { fastify, type FastifyContextConfig, type FastifyInstance } from 'fastify';
import { messageOf, UsageError } from '#engine';
import type { Platform } from '#platform';
import { isLoopback, readTls, type Tls } from '#platform/listening';
import { telemetry } from '#platform/monitoring/telemetry';
import type { GatewaySettings } from '#platform/settings/gateway';
import { AccessGuard } from './access/access-guard';
import { EhrTokens } from './access/ehr-tokens';
import { localUrl } from './access/hosts';
import { RefusalLog, REFUSALS } from './access/refusal-log';
import { openKeys } from './access/shared-keys';
import { SignOn } from './access/sign-on';
import { announceAddress } from './address-file';
import { GatewayModule } from './gateway.module';
import { EventStreams } from './http/event-streams';
import { Refusal } from './http/problem';
import { ProblemFilter } from './http/problem.filter';
import type { HealthProbe } from './routes/service.controller';

export interface Gateway {
  readonly url: string;
  stop(): Promise<void>;
}

/** The console may load and call nothing but this gateway, and no answer is cached. */
const RESPONSE_HEADERS = {
  'content-security-policy':
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
  'x-content-type-options': 'nosniff',
  'cross-origin-resource-policy': 'same-origin',
  'referrer-policy': 'same-origin',
  'cache-control': 'no-store',
};
/** For receiving a request. An answer may take longer. */
const REQUEST_MILLISECONDS = 120_000;
/** How long the requests in flight get once the gateway stops. */
const DRAIN_MILLISECONDS = 5000;
/** A case id of 256 characters, percent-encoded. */
const LONGEST_PARAMETER = 256 * 9;

const NO_ROUTE: FastifyContextConfig = { access: [], wards: 'none' };

export async function startGateway(platform: Platform, { health }: { health: HealthProbe }): Promise<Gateway> {
  const { gateway: settings, dataDir } = platform.settings;
  const { host, port } = settings;
  const monitor = await platform.use(telemetry);
  const ehr = EhrTokens.of(platform.settings, monitor);
  const guard = new AccessGuard(settings, await openKeys(platform), SignOn.of(platform.settings.oidc), ehr);
  const https = readTls('gateway', settings);
  const { logger } = monitor;
  const problems = new ProblemFilter(logger, settings.maxBodyBytes);
  const server = createServer(settings, https, guard, problems);
  const refusals = new RefusalLog(platform, (err) => logger.error({ err }, 'A refusal could not be logged'));
  logRefusals(server, guard, refusals);

  const app = await NestFactory.create<NestFastifyApplication>(
    GatewayModule.on(platform, guard, health),
    new FastifyAdapter(server),
    {
      logger: false,
      bodyParser: false,
      abortOnError: false,
    },
  );
  await app.useGlobalFilters(problems).init();
  try {
    await server.listen({ host, port });
  } catch (error) {
    await app.close();
    await refusals.stop();
    throw new UsageError(
      `The gateway cannot listen on ${host}:${port} (${messageOf(error)}). Choose another port with --port.`,
    );
  }
  if (!https && !isLoopback(host)) {
    logger.warn(
      'The gateway listens beyond loopback without TLS. Set gateway.tlsCert and gateway.tlsKey, or end TLS at a proxy.',
    );
  }

  const url = localUrl(host, (server.server.address() as AddressInfo).port, https !== undefined);
  const withdrawAddress = announceAddress(dataDir, url);
  return {
    url,
    async stop() {
      withdrawAddress();
      app.get(EventStreams).closeAll();
      // A connection whose last answer ends after this moment would otherwise stay until its keep-alive ran out.
      const idle = setInterval(() => server.server.closeIdleConnections(), 50);
      const deadline = setTimeout(() => server.server.closeAllConnections(), DRAIN_MILLISECONDS);
      await app.close();
      clearInterval(idle);
      clearTimeout(deadline);
      await refusals.stop();
    },
  };
}

function createServer(
  settings: GatewaySettings,
  https: Tls | undefined,
  guard: AccessGuard,
  problems: ProblemFilter,
): FastifyInstance {
  const server = fastify({
    ...(https && { https }),
    bodyLimit: settings.maxBodyBytes,
    requestTimeout: REQUEST_MILLISECONDS,
    genReqId: () => randomUUID(),
    routerOptions: { maxParamLength: LONGEST_PARAMETER },
    frameworkErrors: (error, _request, reply) => problems.answer(error, reply),
  });
  server.removeAllContentTypeParsers();
  server.addContentTypeParser('*', { parseAs: 'buffer' }, (_request, body, done) => done(null, body));
  server.decorateRequest('caller');
  server.addHook('onRoute', (route) => void (route.bodyLimit = route.config?.maxBodyBytes));
  server.addHook('onRequest', async (request, reply) => {
    reply.headers(RESPONSE_HEADERS);
    // A route that forgot to name its access gets the strictest.
    const { access = ['admin'], wards, takesForm } = request.is404 ? NO_ROUTE : request.routeOptions.config;
    request.caller = await guard.admit(request, access, wards);
    if (takesForm) return;
    // Formats are recognised by their content, so every body arrives as bytes, whatever it calls itself.
    if (/^multipart\//i.test(request.headers['content-type'] ?? '')) {
      throw new Refusal(
        415,
        'Send the file itself as the body, and not a form: curl --data-binary @FILE. Forms go to /v1/uploads.',
      );
    }
    delete request.raw.headers['content-type'];
  });
  return server;
}

function logRefusals(server: FastifyInstance, guard: AccessGuard, refusals: RefusalLog): void {
  server.addHook('onSend', async (request, { statusCode: status }) => {
    if (!REFUSALS.has(status)) return;
    const { method, routeOptions, params } = request;
    const caller = (request.caller ?? (await guard.keyHolder(request.headers)))?.name;
    const reference = (params as { id?: string } | null)?.id;
    await refusals.add({ caller, status, method, route: routeOptions.url, reference });
  });
}
