// @grafana/schema is made of types, so the compiler does the checking: each dashboard is a literal of its type.
import { readdirSync, readFileSync } from 'node:fs';
import ts from 'typescript';
import { packageFile } from '#platform/package-files';
import { dashboardFiles } from './dashboard-files';

const typesOf = (plugin: string) =>
  `import('@grafana/schema/dist/types/raw/composable/${plugin.toLowerCase()}/panelcfg/x/${plugin}PanelCfg_types.gen.js')`;

const TYPES = `
  import type { Dashboard, DataQuery, FieldConfig, Panel } from '@grafana/schema';
  /** JSON holds an enum's values, and not its members. */
  type Json<T> = T extends string ? \`\${T}\` : T extends object ? { [Key in keyof T]: Json<T[Key]> } : T;
  /** A plugin fills in the options that are left out. */
  type Some<T> = T extends unknown[] ? T : T extends object ? { [Key in keyof T]?: Some<T[Key]> } : T;
  type Target = DataQuery & { expr: string; legendFormat: string; format?: 'heatmap'; instant: boolean; range: boolean };
  type Of<Type, Options, Custom = never> = Omit<Panel, 'type' | 'options' | 'fieldConfig' | 'targets'> & {
    type: Type;
    options?: Some<Options>;
    fieldConfig: { defaults: Omit<FieldConfig, 'custom'> & { custom?: Some<Custom> }; overrides: [] };
    targets: Target[];
  };
  type Checked = Json<Omit<Dashboard, 'panels'> & { panels: (
    | Of<'stat', ${typesOf('Stat')}.Options>
    | Of<'bargauge', ${typesOf('BarGauge')}.Options>
    | Of<'heatmap', ${typesOf('Heatmap')}.Options, ${typesOf('Heatmap')}.FieldConfig>
    | Of<'timeseries', ${typesOf('TimeSeries')}.Options, ${typesOf('TimeSeries')}.FieldConfig>
  )[] }>;
`;

/** The compiler's complaints about each of some dashboards, and first those about the types above. */
function faultsOf(dashboards: string[]): string[][] {
  const lines = [TYPES.replaceAll('\n', ' '), ...dashboards.map((json, at) => `const d${at}: Checked = ${json};`)];
  const name = packageFile('infra/grafana/checked.ts');
  const source = ts.createSourceFile(name, lines.join('\n'), ts.ScriptTarget.ES2022);
  const options = { strict: true, types: [], lib: ['lib.es5.d.ts'], module: ts.ModuleKind.Preserve };
  const host = ts.createCompilerHost(options);
  const { getSourceFile } = host;
  host.getSourceFile = (path, ...rest) => (path === name ? source : getSourceFile(path, ...rest));
  const faults = lines.map((): string[] => []);
  for (const { start, messageText } of ts.createProgram([name], options, host).getSemanticDiagnostics(source))
    faults[source.getLineAndCharacterOfPosition(start!).line].push(ts.flattenDiagnosticMessageText(messageText, '\n'));
  return faults;
}

it("has dashboards that fit Grafana's schema, which refuses a wrong one", () => {
  const ours = dashboardFiles().map(([, json]) => JSON.stringify(JSON.parse(json)));
  const spoilt = [
    ['"graphMode":"none"', '"graphMode":"off"'],
    ['"fillOpacity"', '"opacity"'],
    ['"refId":"A"', '"refId":1'],
    ['"schemaVersion"', '"version"'],
  ].map(([right, wrong]) => ours[0].replace(right, wrong));
  const faults = faultsOf([...ours, ...spoilt]);
  expect(faults.slice(0, -spoilt.length).flat()).toEqual([]);
  expect(faults.slice(-spoilt.length).map(({ length }) => length > 0)).toEqual(spoilt.map(() => true));
});

it('checks against the version of Grafana that the compose file runs, and gives it every folder that it reads', async () => {
  const { version } = JSON.parse(readFileSync(require.resolve('@grafana/schema/package.json'), 'utf8'));
  expect(readFileSync(packageFile('docker-compose.yml'), 'utf8')).toContain(`image: grafana/grafana:${version}\n`);
  const { defaultDashboard } = await import('@grafana/schema');
  for (const [, json] of dashboardFiles()) expect(JSON.parse(json).schemaVersion).toBe(defaultDashboard.schemaVersion);
  const folders = readdirSync(packageFile('infra/grafana/provisioning'));
  expect(folders.sort()).toEqual(['alerting', 'dashboards', 'datasources', 'plugins']);
});
