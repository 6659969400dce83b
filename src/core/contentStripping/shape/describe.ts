import { t } from '../../i18n';
import { readShape, type BlockShape, type WrappedShape } from './shape';

/** Enough to recognise a block by, and few enough for one line on a phone. */
const LABELS_SHOWN = 4;

function describeWrapper({ wrapper, open, close }: WrappedShape): string {
  if (wrapper === 'fence') return t`A fenced block`;
  if (wrapper === 'comment') return t`A hidden comment`;
  if (wrapper === 'tag' || wrapper === 'emptyTag') return t`A ${`<${open}>`} tag`;
  const ends = wrapper === 'marker' ? `[${open}] … [/${open}]` : `${open} … ${close}`;
  return t`Text in ${ends}`;
}

function describeForm(shape: BlockShape): string {
  if (shape.form === 'wrapped') return describeWrapper(shape);
  if (shape.form === 'elements') return t`A group of tags`;
  if (shape.form === 'line') return shape.list ? t`A line of values parted by ${shape.list.separator}` : t`One line`;
  return shape.bullets.includes('table') ? t`A table` : t`Several lines`;
}

/** A stored shape in words, such as "A fenced block with Time, Place, Mood". Undefined when it is no shape. */
export function describeShape(stored: unknown): string | undefined {
  const shape = readShape(stored);
  if (!shape) return undefined;
  const names = [...shape.titles, ...shape.labels];
  const shown = names.slice(0, LABELS_SHOWN).join(', ') + (names.length > LABELS_SHOWN ? '…' : '');
  return shown ? t`${describeForm(shape)} with ${shown}` : describeForm(shape);
}
