const { DBOS } = require('@dbos-inc/dbos-sdk');
const { databaseUrl, measure, phases } = require('./harness');

const deliberate = DBOS.registerWorkflow(
  async () => {
    let outputs;
    for (const phase of phases) {
      outputs = await Promise.all(phase.map(({ key, output }) => DBOS.runStep(async () => output, { name: key })));
    }
    return outputs.length;
  },
  { name: 'deliberate' },
);

async function main() {
  DBOS.setConfig({ name: 'bench', systemDatabaseUrl: databaseUrl, systemDatabasePoolSize: 20, logLevel: 'error' });
  await DBOS.launch();
  await measure((stay) => DBOS.withNextWorkflowID(stay.caseId, () => deliberate(stay)));
}

void main();
