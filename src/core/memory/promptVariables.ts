import { isRecord } from '../stored/repair';
import { LINE_FIELDS, MESSAGE_FIELDS, PROMPT_VARIABLES, type PromptName } from './prompts';

const HELPERS = ['if', 'unless', 'each', 'with', 'lookup'];
/** A message also carries the names, and a `type` that is always "message". */
const FIELDS = [...MESSAGE_FIELDS, 'user', 'char', 'type'];

/** The names in reach at one place in a template, innermost first, and those that `as |name|` has bound. */
interface NamesInReach {
  scopes: (readonly string[])[];
  bound: string[];
}

const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? (value as unknown[]) : []);

function unknownInPath(path: Record<string, unknown>, { scopes, bound }: NamesInReach): string[] {
  const [first, second] = listOf(path.parts).map(String);
  const isRoot = path.data === true && first === 'root';
  const name = isRoot ? second : first;
  if (name === undefined || (path.data === true && !isRoot) || bound.includes(name)) return [];
  const scope = isRoot ? scopes.at(-1) : scopes[Number(path.depth)];
  return scope?.includes(name) ? [] : [name];
}

function unknownIn(node: unknown, reach: NamesInReach): string[] {
  if (Array.isArray(node)) return node.flatMap((child) => unknownIn(child, reach));
  if (!isRecord(node)) return [];
  if (node.type === 'PathExpression') return unknownInPath(node, reach);
  if (node.type === 'Program') {
    return unknownIn(node.body, { ...reach, bound: [...reach.bound, ...listOf(node.blockParams).map(String)] });
  }
  const head = isRecord(node.path) ? String(node.path.original) : '';
  const params = listOf(node.params);
  const isHelper = params.length > 0 && HELPERS.includes(head);
  const isUnknownHelper = params.length > 0 && !isHelper;
  const staysInScope = head === 'if' || head === 'unless';
  const isOver = (list: string): boolean =>
    [node.path, ...params].some((path) => isRecord(path) && path.original === list);
  const fields = isOver('summaries') ? [] : isOver('ledger') ? LINE_FIELDS : FIELDS;
  const inner = staysInScope ? reach : { ...reach, scopes: [fields, ...reach.scopes] };
  return [
    ...(isUnknownHelper ? [head] : unknownIn(isHelper ? params : node.path, reach)),
    ...unknownIn(node.program, inner),
    ...unknownIn(node.inverse, reach),
  ];
}

/** The names in a template, given as Handlebars' syntax tree, that its prompt is not given. */
export const unknownVariables = (tree: unknown, name: PromptName): string[] => [
  ...new Set(unknownIn(tree, { scopes: [PROMPT_VARIABLES[name]], bound: [] })),
];
