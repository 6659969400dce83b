import { useSignal } from '@preact/signals';
import type { TargetedMouseEvent, VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import { t } from '../../core/i18n';
import type { Point } from '../../core/status/numbers';
import { useApp } from '../kit/mount';

/** In pixels, at the window's widest. */
export const CHART_WIDTH = 700;
const HEIGHT = 36;
/** Keeps the line's thickness inside the picture. */
const MARGIN = 2;

interface ChartProps {
  points: readonly Point[];
  /** The index of the last message that the chart spans. */
  end: number;
  goTo: (index: number) => unknown;
}

/**
 * A number's course over the chat, drawn in steps because a value holds until it changes. A click goes to the
 * message that set the value under the pointer.
 */
export function Chart({ points, end, goTo }: ChartProps): VNode {
  const app = useApp();
  const hovered = useSignal<Point>();
  const start = points[0]?.index ?? 0;
  const length = end + 1 - start;
  const { line, summary } = useMemo(() => {
    const numbers = points.map(({ number }) => number);
    const [low, high] = [Math.min(...numbers), Math.max(...numbers)];
    const x = (index: number): number => Math.round(((index - start) / length) * CHART_WIDTH);
    const y = (number: number): number =>
      Math.round(10 * (MARGIN + (high === low ? 0.5 : (high - number) / (high - low)) * (HEIGHT - 2 * MARGIN))) / 10;
    const steps = points.map(({ index, number }, i) => (i === 0 ? `M0 ${y(number)}` : `H${x(index)}V${y(number)}`));
    return { line: `${steps.join('')}H${CHART_WIDTH}`, summary: t`Lowest ${low}, highest ${high}` };
  }, [points, end]);
  const pointAt = ({ clientX, currentTarget }: TargetedMouseEvent<SVGSVGElement>): Point | undefined => {
    const { left, width } = currentTarget.getBoundingClientRect();
    return points.findLast(({ index }) => index <= start + ((clientX - left) / width) * length);
  };
  return (
    <div>
      <svg
        class="winnow-status-chart"
        viewBox={`0 0 ${CHART_WIDTH} ${HEIGHT}`}
        preserveAspectRatio="none"
        role="img"
        aria-label={summary}
        onMouseMove={(event) => (hovered.value = pointAt(event))}
        onClick={(event) => void app.attempt(() => goTo(pointAt(event)?.index ?? start))}
      >
        <title>{hovered.value ? `${t`Message ${hovered.value.index}`}: ${hovered.value.value}` : summary}</title>
        <path class="winnow-status-area" d={`${line}V${HEIGHT}H0Z`} />
        <path class="winnow-status-line" d={line} />
      </svg>
      <div class="winnow-hint" aria-hidden="true">
        {summary}
      </div>
    </div>
  );
}
