const { Annotation, END, START, StateGraph } = require('@langchain/langgraph');
const { PostgresSaver } = require('@langchain/langgraph-checkpoint-postgres');
const { databaseUrl, measure, phases } = require('./harness');

// A channel for each step, so that a checkpoint stores only what is new.
const channels = Object.fromEntries(phases.flat().map(({ key }) => [`${key}/output`, Annotation()]));
const graph = new StateGraph(Annotation.Root({ stay: Annotation(), ...channels }));
let previous = START;
for (const phase of phases) {
  for (const { key, output } of phase)
    graph.addNode(key, async () => ({ [`${key}/output`]: output })).addEdge(previous, key);
  previous = phase.length > 1 ? phase.map(({ key }) => key) : phase[0].key;
}
graph.addEdge(previous, END);

async function main() {
  const checkpointer = PostgresSaver.fromConnString(databaseUrl);
  await checkpointer.setup();
  const deliberation = graph.compile({ checkpointer });
  // Its default, which saves while the next step runs, promises less than the others do. It gets that advantage.
  await measure((stay) =>
    deliberation.invoke({ stay }, { configurable: { thread_id: stay.caseId }, recursionLimit: 100 }),
  );
}

void main();
