import type { Span } from '../../core/spans';

/** A text node, or an element that shows something without text, and where it lies in `Rendered.text`. */
export interface RenderedPiece extends Span {
  node: Text | Element;
}

/** What a drawn message shows, as one string without white space, which Markdown adds and drops freely. */
export interface Rendered {
  text: string;
  pieces: RenderedPiece[];
}

/** Each of these stands in the text as one character, so that a block's rule, picture or bar goes with it. */
const OBJECTS = 'hr, img, video, audio, progress, meter, input';
const OBJECT = '\ufffc';
const NOT_THE_MESSAGE = 'style, .winnow-fold > summary';

export function readRendered(root: Node): Rendered {
  const rendered: Rendered = { text: '', pieces: [] };
  const add = (node: Text | Element, text: string): void => {
    const from = rendered.text.length;
    rendered.text += text;
    if (text !== '') rendered.pieces.push({ node, from, to: rendered.text.length });
  };
  const visit = (node: Node): void => {
    if (node instanceof Text) add(node, node.data.replace(/\s/g, ''));
    else if (node instanceof Element && node.matches(OBJECTS)) add(node, OBJECT);
    else if (!(node instanceof Element && node.matches(NOT_THE_MESSAGE))) node.childNodes.forEach(visit);
  };
  visit(root);
  return rendered;
}

/** Splits text nodes where needed, so that the span starts and ends with a piece. Nothing moves on screen. */
export function splitAround(root: Node, span: Span): void {
  const split = (at: number, side: 'start' | 'end'): void => {
    const piece = readRendered(root).pieces.find(({ from, to }) => from < at && at < to);
    if (!(piece?.node instanceof Text)) return;
    const offsets = Array.from(piece.node.data.matchAll(/\S/g), ({ index }) => index);
    // White space beside the span stays outside it.
    const offset = side === 'start' ? offsets[at - piece.from] : (offsets[at - piece.from - 1] ?? 0) + 1;
    piece.node.splitText(offset ?? 0);
  };
  split(span.to, 'end');
  split(span.from, 'start');
}

/** Neighbouring nodes that have the same parent. */
export interface SiblingRun {
  parent: Element;
  nodes: ChildNode[];
}

/**
 * The largest nodes that hold nothing but the span, as runs of siblings. A paragraph, a code block or a card is among
 * them only when the span is all that it shows. The span must start and end with a piece.
 */
export function siblingRunsOf(root: Element, span: Span): SiblingRun[] {
  const { pieces } = readRendered(root);
  const neighbours = [pieces.findLast(({ to }) => to <= span.from), pieces.find(({ from }) => from >= span.to)];
  const holdsMore = (element: Element): boolean =>
    element === root || neighbours.some((piece) => piece && element.contains(piece.node));
  const runs: SiblingRun[] = [];
  for (const piece of pieces.filter(({ from, to }) => from >= span.from && to <= span.to)) {
    let top: ChildNode = piece.node;
    while (top.parentElement && !holdsMore(top.parentElement)) top = top.parentElement;
    const run = runs.at(-1);
    if (run?.parent !== top.parentElement) runs.push({ parent: top.parentElement ?? root, nodes: [top] });
    else
      for (let node = run.nodes.at(-1); node !== top && node?.nextSibling;) run.nodes.push((node = node.nextSibling));
  }
  return runs;
}
