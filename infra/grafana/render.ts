import * as bargauge from '@grafana/grafana-foundation-sdk/bargauge';
import * as common from '@grafana/grafana-foundation-sdk/common';
import * as grafana from '@grafana/grafana-foundation-sdk/dashboard';
import * as heatmap from '@grafana/grafana-foundation-sdk/heatmap';
import * as prometheus from '@grafana/grafana-foundation-sdk/prometheus';
import * as stat from '@grafana/grafana-foundation-sdk/stat';
import * as timeseries from '@grafana/grafana-foundation-sdk/timeseries';
import type { Dashboard, Panel } from './panel';

const GRID_COLUMNS = 24;
const DATASOURCE = { type: 'prometheus', uid: '${datasource}' };

/**
 * The SDK writes for a later Grafana than the compose file's, whose schema has this version and lacks these fields,
 * and a link's `placement`.
 */
const SCHEMA_VERSION = 41;
const LATER_FIELDS = ['auto', 'auto_min', 'auto_count'];

function thresholds({ alarmAt }: Panel): grafana.ThresholdsConfigBuilder {
  const steps =
    alarmAt === undefined
      ? [{ value: null, color: 'blue' }]
      : [
          { value: null, color: 'green' },
          { value: alarmAt, color: 'red' },
        ];
  return new grafana.ThresholdsConfigBuilder().mode(grafana.ThresholdsMode.Absolute).steps(steps);
}

/** No answer must not look like a good one. */
function mappings({ words, alarmAt = 0 }: Panel): grafana.ValueMapping[] {
  if (!words) return [];
  const { RangeToText, SpecialValue } = grafana.MappingType;
  return [
    { type: RangeToText, options: { from: alarmAt, to: null, result: { text: words.alarm } } },
    { type: RangeToText, options: { from: 0, to: alarmAt, result: { text: words.calm } } },
    {
      type: SpecialValue,
      options: { match: grafana.SpecialValueMatch.NullAndNan, result: { text: 'Unknown', color: 'orange' } },
    },
  ];
}

function visualisation(
  panel: Panel,
): stat.PanelBuilder | bargauge.PanelBuilder | heatmap.PanelBuilder | timeseries.PanelBuilder {
  const lastValue = new common.ReduceDataOptionsBuilder().calcs(['lastNotNull']);
  switch (panel.kind) {
    case 'stat':
      return new stat.PanelBuilder()
        .reduceOptions(lastValue)
        .graphMode(common.BigValueGraphMode.None)
        .mappings(mappings(panel))
        .thresholds(thresholds(panel));
    case 'bars':
      return new bargauge.PanelBuilder()
        .reduceOptions(lastValue)
        .orientation(common.VizOrientation.Horizontal)
        .thresholds(thresholds(panel))
        .min(0);
    case 'heatmap':
      return new heatmap.PanelBuilder()
        .calculate(false)
        .color(new heatmap.HeatmapColorOptionsBuilder().mode(heatmap.HeatmapColorMode.Scheme).scheme('Blues').steps(32))
        .yAxis(new heatmap.YAxisConfigBuilder().unit(panel.unit));
    default:
      return new timeseries.PanelBuilder()
        .min(0)
        .fillOpacity(panel.kind === 'stacked' ? 40 : 0)
        .stacking(
          new common.StackingConfigBuilder().mode(
            panel.kind === 'stacked' ? common.StackingMode.Normal : common.StackingMode.None,
          ),
        )
        .legend(
          new common.VizLegendOptionsBuilder()
            .showLegend(true)
            .displayMode(common.LegendDisplayMode.List)
            .placement(common.LegendPlacement.Bottom),
        );
  }
}

function targets({ kind, queries }: Panel): prometheus.DataqueryBuilder[] {
  return Object.entries(queries).map(([legend, expression], index) => {
    const query = new prometheus.DataqueryBuilder()
      .refId(String.fromCharCode(65 + index))
      .datasource(DATASOURCE)
      .expr(expression)
      .legendFormat(legend);
    if (kind === 'heatmap') query.format(prometheus.PromQueryFormat.Heatmap);
    return kind === 'stat' || kind === 'bars' ? query.instant() : query.range();
  });
}

/** A dashboard as Grafana's provisioning reads it. */
export function render({ uid, title, rows }: Dashboard): string {
  const dashboard = new grafana.DashboardBuilder(title)
    .uid(uid)
    .tags(['consilium'])
    .refresh('10s')
    .time({ from: 'now-1h', to: 'now' })
    .tooltip(grafana.DashboardCursorSync.Crosshair)
    .link(
      new grafana.DashboardLinkBuilder('Consilium')
        .type(grafana.DashboardLinkType.Dashboards)
        .tags(['consilium'])
        .keepTime(true)
        .includeVars(true),
    )
    .withVariable(new grafana.DatasourceVariableBuilder('datasource').label('Prometheus').type('prometheus'));
  if (JSON.stringify(rows).includes('$workflow'))
    dashboard.withVariable(
      new grafana.QueryVariableBuilder('workflow')
        .label('Workflow')
        .datasource(DATASOURCE)
        .query('label_values(consilium_cases_received_total, workflow)')
        .refresh(grafana.VariableRefresh.OnTimeRangeChanged)
        .multi(true)
        .includeAll(true)
        .allValue('.*')
        .current({ text: 'All', value: '$__all' }),
    );

  let [id, y] = [0, 0];
  for (const row of rows) {
    const h = row[0]?.kind === 'stat' ? 4 : 8;
    const edge = (column: number): number => Math.round((column * GRID_COLUMNS) / row.length);
    for (const [column, panel] of row.entries()) {
      const builder = visualisation(panel);
      builder.id(++id).title(panel.title).description(panel.description).unit(panel.unit);
      builder.datasource(DATASOURCE).targets(targets(panel));
      builder.gridPos({ x: edge(column), y, w: edge(column + 1) - edge(column), h });
      dashboard.withPanel(builder);
    }
    y += h;
  }
  const built = dashboard.build();
  const links = built.links?.map(({ placement, ...link }) => link);
  const known = (key: string, value: unknown): unknown => (LATER_FIELDS.includes(key) ? undefined : value);
  return `${JSON.stringify({ ...built, links, schemaVersion: SCHEMA_VERSION }, known, 2)}\n`;
}
