import type { VNode } from 'preact';
import type { CalibrationBin } from '#evaluation/pure';

const [LEFT, TOP, WIDTH, HEIGHT] = [44, 8, 340, 170];
const TICKS = [0, 0.25, 0.5, 0.75, 1];

const x = (share: number): number => LEFT + share * WIDTH;
const y = (share: number): number => TOP + (1 - share) * HEIGHT;
const percent = (share: number): string => `${Math.round(share * 100)}%`;

/** The share who died against the mean risk, for each tenth of risk. Calibrated risks lie on the diagonal. */
export function CalibrationChart({ bins }: { bins: readonly CalibrationBin[] }): VNode {
  const most = Math.max(...bins.map(({ count }) => count));
  const wordsFor = ({ predicted, observed, count }: CalibrationBin): string =>
    `At a risk of ${percent(predicted)}, ${percent(observed)} of ${count} died.`;
  return (
    <svg class="chart" viewBox="0 0 400 210" role="img" aria-label={bins.map(wordsFor).join(' ')}>
      {TICKS.map((tick) => (
        <g key={tick}>
          <path class="axis" d={`M${x(0)} ${y(tick)}H${x(1)}`} />
          <text x={LEFT - 5} y={y(tick) + 3} text-anchor="end">
            {percent(tick)}
          </text>
          <text x={x(tick)} y={y(0) + 14} text-anchor="middle">
            {percent(tick)}
          </text>
        </g>
      ))}
      <text x={x(0.5)} y={y(0) + 28} text-anchor="middle">
        Risk that was served
      </text>
      <text transform={`translate(8 ${y(0.5)}) rotate(-90)`} text-anchor="middle">
        Died
      </text>
      <path class="line" stroke-dasharray="3 4" d={`M${x(0)} ${y(0)}L${x(1)} ${y(1)}`} />
      {bins.map((bin) => (
        <circle
          key={bin.predicted}
          class="point"
          cx={x(bin.predicted)}
          cy={y(bin.observed)}
          r={2 + 5 * Math.sqrt(bin.count / most)}
        >
          <title>{wordsFor(bin)}</title>
        </circle>
      ))}
    </svg>
  );
}
