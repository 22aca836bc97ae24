import type { Command } from 'commander';
import type { AccessRule, TopicPlan } from '#bus';
import type { SettingsFlags } from '#platform';
import { addFormatOption, addSetOptions, print, printJson, table, withPlatform } from '../common';

interface TopicsFlags extends SettingsFlags {
  readonly format: 'table' | 'jsonl' | 'shell';
  readonly principal?: string;
}

const EXPLANATION = `
It reads the kafka settings, and connects to nothing. With these topics and rights, and no others,
every service and command works. \`consilium check\` then looks for the topics.

Example:
  consilium topics --format shell --principal User:consilium > topics.sh
  sh topics.sh --bootstrap-server kafka:9093 --command-config admin.properties`;

export function register(program: Command): void {
  const command = program
    .command('topics')
    .description('print the Kafka topics and access rules for an administrator to create')
    .option('--principal <name>', 'who gets the rights (default: User: and kafka.username)')
    .addHelpText('after', EXPLANATION)
    .action(printTopics);
  addFormatOption(command, ['table', 'jsonl', 'shell']);
  addSetOptions(command);
}

async function printTopics(flags: TopicsFlags): Promise<void> {
  const [{ accessRules, planTopic }, { topicsOf }] = await Promise.all([
    import('#bus'),
    import('#platform/bus/layout'),
  ]);
  await withPlatform(flags, {}, async ({ settings: { kafka }, workflows }) => {
    const specs = topicsOf(workflows);
    const [topics, rules] = [specs.map((spec) => planTopic(spec, kafka)), accessRules(specs, kafka)];
    const principal = flags.principal ?? `User:${kafka.username ?? 'consilium'}`;
    if (flags.format === 'table') return print(tables(topics, rules, principal));
    if (flags.format === 'shell') return print(script(topics, rules, principal));
    topics.forEach((topic) => printJson({ kind: 'topic', ...topic }));
    rules.forEach((rule) => printJson({ kind: 'rule', principal, ...rule }));
  });
}

const pairsOf = ({ config }: TopicPlan): string[] => Object.entries(config).map((pair) => pair.join('='));

function tables(topics: readonly TopicPlan[], rules: readonly AccessRule[], principal: string): string {
  const topicRows = topics.map((plan) => [
    plan.topic,
    String(plan.partitions),
    String(plan.replicationFactor ?? 'default'),
    pairsOf(plan).join(' '),
  ]);
  const ruleRows = rules.map(({ resource, name, pattern, operations }) => [
    principal,
    resource,
    name,
    pattern,
    operations.join(', '),
  ]);
  return [
    table([['TOPIC', 'PARTITIONS', 'COPIES', 'SETTINGS'], ...topicRows]),
    table([['PRINCIPAL', 'RESOURCE', 'NAME', 'PATTERN', 'ALLOW'], ...ruleRows]),
  ].join('\n\n');
}

function script(topics: readonly TopicPlan[], rules: readonly AccessRule[], principal: string): string {
  const quoted = `'${principal.replaceAll("'", `'\\''`)}'`;
  const creations = topics.map((plan) => [
    `kafka-topics.sh "$@" --create --if-not-exists --topic ${plan.topic} --partitions ${plan.partitions}`,
    ...(plan.replicationFactor ? [`--replication-factor ${plan.replicationFactor}`] : []),
    ...pairsOf(plan).map((pair) => `--config ${pair}`),
  ]);
  const grants = rules.map(({ resource, name, pattern, operations }) => [
    `kafka-acls.sh "$@" --add --allow-principal ${quoted} --${resource} ${name} --resource-pattern-type ${pattern}`,
    ...operations.map((operation) => `--operation ${operation}`),
  ]);
  const heading = ['#!/bin/sh', "# Its arguments go to Kafka's tools: --bootstrap-server HOST:PORT", 'set -e'];
  return [...heading, ...[...creations, ...grants].map((words) => words.join(' '))].join('\n');
}
