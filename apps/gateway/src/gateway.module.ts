import { readFileSync } from 'node:fs';
import { type DynamicModule, Module } from '@nestjs/common';
import { Audit, Deliberations, Host, Platform, WorkflowRegistry } from '#platform';
import { packageFile } from '#platform/package-files';
import { AccessGuard } from './access/access-guard';
import { EventStreams } from './http/event-streams';
import { describeRoutes } from './http/openapi';
import { ActionsController } from './routes/actions.controller';
import { AuditController } from './routes/audit.controller';
import { CdsController } from './routes/cds.controller';
import { ConsoleController } from './routes/console.controller';
import { DeliberationsController } from './routes/deliberations.controller';
import { DeliveriesController } from './routes/deliveries.controller';
import { GovernanceController } from './routes/governance.controller';
import { IntakeController } from './routes/intake.controller';
import { OutcomesController } from './routes/outcomes.controller';
import { Reads } from './routes/reads';
import { HEALTH, type HealthProbe, OPENAPI, ServiceController } from './routes/service.controller';
import { SignOnController } from './routes/sign-on.controller';
import { StaysController } from './routes/stays.controller';

const API_CONTROLLERS = [
  IntakeController,
  DeliberationsController,
  StaysController,
  OutcomesController,
  ActionsController,
  AuditController,
  GovernanceController,
  DeliveriesController,
  CdsController,
  ServiceController,
  SignOnController,
];

export function openApiDocument(): Record<string, unknown> {
  const { version } = JSON.parse(readFileSync(packageFile('package.json'), 'utf8')) as { version: string };
  return describeRoutes(API_CONTROLLERS, version);
}

@Module({ controllers: [...API_CONTROLLERS, ConsoleController], providers: [Reads] })
export class GatewayModule {
  static on(platform: Platform, guard: AccessGuard, health: HealthProbe): DynamicModule {
    let document: object | undefined;
    return {
      module: GatewayModule,
      providers: [
        { provide: Platform, useValue: platform },
        { provide: Host, useValue: platform },
        { provide: Deliberations, useValue: platform.deliberations },
        { provide: Audit, useValue: platform.audit },
        { provide: WorkflowRegistry, useValue: platform.workflows },
        { provide: AccessGuard, useValue: guard },
        { provide: EventStreams, useValue: new EventStreams(guard, platform.settings.gateway.maxEventStreams) },
        { provide: HEALTH, useValue: health },
        { provide: OPENAPI, useValue: () => (document ??= openApiDocument()) },
      ],
    };
  }
}
