import { ruleError, type Pattern, type Rule } from '../pattern';
import { compileElements, compileLine, compileLines } from './compileLines';
import { compileWrapped, STRETCH_ENDS } from './compileWrapped';
import { readShape, type BlockShape, type Form } from './shape';
import { anyOf, BREAK, labelSource, LONGEST, leadSource, members, UNSPOKEN } from './source';

/** A title and a rule, with one more of each for an ornate card. */
export const MOST_FRAME_LINES = 4;

function compileBody(form: Form, group: string): string {
  if (form.form === 'wrapped') return compileWrapped(form, group);
  if (form.form === 'elements') return compileElements(form, group);
  return form.form === 'lines' ? compileLines(form) : compileLine(form);
}

const ruleSource = (drawn: string): string => drawn && ` *[${members(drawn)}][${members(`${drawn} `)}]*$`;

/** A block with its frame, which is optional: the model may forget it. */
function compileForm(form: Form, position: number): string {
  const { titles, ruleAbove, ruleBelow } = form;
  const title = titles.length > 0 && `${leadSource(true)}${labelSource(titles)}.{0,${LONGEST.value}}$${UNSPOKEN}`;
  const frameLine = (title || ruleAbove) && anyOf(title, ruleSource(ruleAbove));
  const above = frameLine && `(?:^${frameLine}${BREAK}){0,${MOST_FRAME_LINES}}`;
  const below = ruleBelow && `(?:${BREAK}${ruleSource(ruleBelow)}){0,2}`;
  // The forms of one shape share a regex, so each names its groups in its own way.
  return above + compileBody(form, `f${position}`) + below;
}

/**
 * The one place where a shape becomes a regex. Every part either has a bounded length or ends at the next opener or
 * line, so matching takes linear time.
 */
export function compileShape(shape: BlockShape): Pick<Rule, 'pattern' | 'flags'> {
  return { pattern: [shape, ...(shape.earlier ?? [])].map(compileForm).join('|'), flags: 'gimu' };
}

/** In the regexes that format 2 stored, this test for story runs on past the block's closer. */
const FORMAT_2_GUARD = `])[^${STRETCH_ENDS}]{`;

/** The pattern as it is to run. One that was found under format 2 gets its regex compiled anew from its shape. */
export function upToDate(pattern: Pattern): Pattern {
  const shape = pattern.pattern.includes(FORMAT_2_GUARD) && readShape(pattern.shape);
  const rule = shape && compileShape(shape);
  return rule && !ruleError(rule) ? { ...pattern, ...rule } : pattern;
}
