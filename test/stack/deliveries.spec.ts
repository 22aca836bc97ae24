import { startStages } from '#stages';
import { WITHOUT_ENCODER } from '#test/cli';
import { deliveryContract, PATIENT_SENDER } from '#test/delivery-contract';
import { startReceiver } from '#test/outlet-peers';
import { openTestPlatform } from '#test/platform';
import { serviceDatabase } from '#test/service-database';

const store = serviceDatabase();

describe("two senders on PostgreSQL, with the services' rights", () => {
  let receiver, platform, stages, replicas;
  beforeAll(async () => {
    receiver = await startReceiver();
    const env = { ...store.env, ...WITHOUT_ENCODER, ...PATIENT_SENDER, CONSILIUM_LOG_LEVEL: 'silent' };
    const webhook = { ...env, CONSILIUM_WEBHOOK_URL: receiver.url, CONSILIUM_WEBHOOK_SECRET: receiver.secret };
    // The process that records results knows nothing of the webhook.
    platform = await openTestPlatform({}, env);
    stages = await startStages(platform);
    replicas = [await openTestPlatform({}, webhook), await openTestPlatform({}, webhook)];
  });
  afterAll(async () => {
    await stages.stop();
    for (const host of [platform, ...replicas]) await host.close();
    receiver.stop();
  });

  describe('delivery', () => deliveryContract(() => ({ platform, receiver, replicas })));
});
