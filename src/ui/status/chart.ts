import { t } from '../../core/i18n';
import type { Point } from '../../core/status/numbers';
import { h } from '../dom';

const WIDTH = 300;
const HEIGHT = 36;
/** Keeps the line's thickness inside the picture. */
const MARGIN = 2;

function svg(tag: string, attributes: Record<string, string>, ...children: (Node | string)[]): SVGElement {
  const element = document.createElementNS('http://www.w3.org/2000/svg', tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

/**
 * A number's course over the messages up to `end`, drawn in steps because a value holds until it changes. A click
 * goes to the message that set the value under the pointer.
 */
export function chart(points: readonly Point[], end: number, goTo: (index: number) => unknown): HTMLElement {
  const numbers = points.map(({ number }) => number);
  const [low, high] = [Math.min(...numbers), Math.max(...numbers)];
  const start = points[0]?.index ?? 0;
  const length = end + 1 - start;
  const x = (index: number): string => (((index - start) / length) * WIDTH).toFixed(1);
  const y = (number: number): string =>
    (MARGIN + (high === low ? 0.5 : (high - number) / (high - low)) * (HEIGHT - 2 * MARGIN)).toFixed(1);
  const steps = points.map(({ index, number }, i) => (i === 0 ? `M0 ${y(number)}` : `H${x(index)}V${y(number)}`));
  const line = `${steps.join('')}H${WIDTH}`;

  const summary = t`Lowest ${low}, highest ${high}`;
  const tooltip = svg('title', {}, summary);
  const picture = svg(
    'svg',
    {
      class: 'winnow-status-chart',
      viewBox: `0 0 ${WIDTH} ${HEIGHT}`,
      preserveAspectRatio: 'none',
      role: 'img',
      'aria-label': summary,
    },
    tooltip,
    svg('path', { class: 'winnow-status-area', d: `${line}V${HEIGHT}H0Z` }),
    svg('path', { class: 'winnow-status-line', d: line }),
  );
  const pointAt = ({ clientX }: MouseEvent): Point | undefined => {
    const { left, width } = picture.getBoundingClientRect();
    return points.findLast(({ index }) => index <= start + ((clientX - left) / width) * length);
  };
  picture.addEventListener('mousemove', (event) => {
    const point = pointAt(event);
    if (point) tooltip.textContent = `${t`Message ${point.index}`}: ${point.value}`;
  });
  picture.addEventListener('click', (event) => void goTo(pointAt(event)?.index ?? start));
  return h('div', {}, picture, h('div', { class: 'winnow-hint', 'aria-hidden': 'true' }, summary));
}
