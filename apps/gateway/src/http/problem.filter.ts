import { type ArgumentsHost, Catch, type ExceptionFilter, HttpException } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { isOutage } from '#event-log';
import type { Logger } from '#telemetry';
import { PROBLEM_TYPE, problemOf, Refusal, refusalFor } from './problem';

/** Answers every error as RFC 9457 problem details. */
@Catch()
export class ProblemFilter implements ExceptionFilter {
  constructor(
    private readonly logger: Logger,
    private readonly maxBodyBytes: number,
  ) {}

  catch(error: unknown, host: ArgumentsHost): void {
    this.answer(error, host.switchToHttp().getResponse());
  }

  answer(error: unknown, reply: FastifyReply): void {
    const { id, method, routeOptions } = reply.request;
    let refusal = refusalFor(error) ?? this.refusalOfServer(error, routeOptions.config?.maxBodyBytes);
    if (!refusal) {
      // The route's pattern and not the URL, which may hold a case id. The error's own words may quote a case too.
      this.logger.error({ err: error, request: id, method, route: routeOptions.url }, 'A request failed');
      refusal = new Refusal(500, "The request failed unexpectedly. The server's log has more under this instance id.");
    }
    // Closing under a client that is still sending would reset the connection before it reads the answer.
    reply.removeHeader('connection');
    void reply.status(refusal.status).headers(refusal.headers).type(PROBLEM_TYPE).send(problemOf(refusal, id));
  }

  private refusalOfServer(error: unknown, ownLimit: number | undefined): Refusal | undefined {
    if (isOutage(error))
      return new Refusal(503, 'The database cannot be reached. Sending the request again is safe.', {
        'retry-after': '2',
      });
    const status =
      error instanceof HttpException
        ? error.getStatus()
        : ((error as { statusCode?: number } | null)?.statusCode ?? 500);
    if (status === 404) return new Refusal(404, 'There is no such route. /openapi.json lists them.');
    if (status === 413 && ownLimit) return new Refusal(413, `This route takes at most ${ownLimit} bytes.`);
    if (status === 413)
      return new Refusal(413, `The body has more than ${this.maxBodyBytes} bytes (gateway.maxBodyBytes).`);
    return status < 500 ? new Refusal(status, (error as Error).message) : undefined;
  }
}
