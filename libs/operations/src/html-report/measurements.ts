import {
  referenceRange,
  VARIABLES,
  WINDOW_HOURS,
  type ClinicalCase,
  type Observation,
  type ReferenceRange,
} from '#ehr/pure';
import { markup, type Markup } from '#evaluation';

const [WIDTH, HEIGHT, MARGIN] = [160, 40, 3];

const short = (value: number): number => Number(value.toPrecision(4));

function sparkline(observations: readonly Observation[], { low, high }: ReferenceRange): Markup {
  const extent = [...observations.map(({ value }) => value), low, high]
    .filter((value) => value !== undefined)
    .sort((a, b) => a - b);
  const [min, max] = [extent[0]!, extent.at(-1)!];
  const x = (hour: number): number => short(MARGIN + (hour / WINDOW_HOURS) * (WIDTH - 2 * MARGIN));
  const y = (value: number): number =>
    short(MARGIN + (max === min ? 0.5 : (max - value) / (max - min)) * (HEIGHT - 2 * MARGIN));
  const [top, bottom] = [high === undefined ? 0 : y(high), low === undefined ? HEIGHT : y(low)];
  const last = observations.at(-1)!;
  return markup`<svg viewBox="0 0 ${WIDTH} ${HEIGHT}" aria-hidden="true">
    ${(low ?? high) !== undefined && markup`<rect y="${top}" width="${WIDTH}" height="${short(bottom - top)}" fill="#e3f4ea" />`}
    <rect width="${WIDTH}" height="${HEIGHT}" fill="none" stroke="#dde3e8" />
    <polyline
      points="${observations.map(({ hour, value }) => `${x(hour)},${y(value)} `)}"
      fill="none"
      stroke="#0b6b74"
      stroke-width="1.2"
    />
    <circle cx="${x(last.hour)}" cy="${y(last.value)}" r="2" fill="#0b6b74" />
  </svg>`;
}

/** A small chart of each variable of an ICU stay. */
export function measurements({ observations, profile }: ClinicalCase): Markup {
  const charts = VARIABLES.map((variable) => {
    const own = observations.filter((each) => each.variable === variable.name);
    if (own.length === 0) return undefined;
    const values = own.map(({ value }) => value).sort((a, b) => a - b);
    return markup`<figure>
      <strong>${variable.label}</strong>${sparkline(own, referenceRange(variable, profile.sex) ?? {})}
      <figcaption>
        ${short(own.at(-1)!.value)} ${variable.displayUnit}
        <small>(${short(values[0]!)}–${short(values.at(-1)!)})</small>
      </figcaption>
    </figure>`;
  });
  return markup`<h2>Vitals and labs</h2>
    <p>
      <small
        >Hours 0 to ${WINDOW_HOURS}, on the reference range. Under each: the last value, then the lowest and
        highest.</small
      >
    </p>
    <div class="charts">${charts}</div>`;
}
