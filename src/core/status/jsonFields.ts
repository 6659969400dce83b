import { jsonrepair } from 'jsonrepair';
import { isRecord } from '../stored/repair';
import { NAMING_KEY } from '../lines/labels';
import { DEEPEST, pathOf, UNKNOWN, type FoundField, type VariableStep } from './field';

/** Repairing takes more than linear time, so longer JSON has to be valid as it is. */
const LONGEST_REPAIRED = 8000;
/** A key is repeated in the path of everything under it. */
const LONGEST_KEY = 60;

/** Where an object with a quoted key, or a list of objects, begins. */
const JSON_START = /\{\s*["'][^"'\n]{1,60}["']\s*:|\[\s*\{\s*["']/g;

/** The position after the bracket that closes the one at `from`, if one does. */
function endOfJson(text: string, from: number): number | undefined {
  let depth = 0;
  let inString = false;
  for (let i = from; i < text.length; i++) {
    const character = text.charAt(i);
    if (character === '\\') i++;
    else if (character === '"') inString = !inString;
    else if (character === '\n') inString = false;
    else if (!inString && '{['.includes(character)) depth++;
    else if (!inString && '}]'.includes(character) && --depth === 0) return i + 1;
  }
  return undefined;
}

/** Undefined if the text is no JSON even when repaired. */
export function parseJson(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch {
    try {
      return json.length > LONGEST_REPAIRED ? undefined : JSON.parse(jsonrepair(json));
    } catch {
      return undefined;
    }
  }
}

const isScalar = (value: unknown): value is string | number | boolean => typeof value !== 'object';

/** An item that has nothing but a name stands for that name. */
function plainItem(item: unknown): unknown {
  const [only, other] = isRecord(item) ? Object.entries(item) : [];
  return only && !other && NAMING_KEY.test(only[0]) ? only[1] : item;
}

/** An item of a list goes by its name where it has one, so that its fields keep theirs when the order changes. */
function flattenItem(item: unknown, position: string, path: string, depth: number): FoundField[] {
  if (!isRecord(item)) return flatten(item, pathOf(path, position), depth);
  if (typeof item.op === 'string' && typeof (item.path ?? item.to) === 'string') return patchFields(item);
  const naming = Object.keys(item).filter((key) => NAMING_KEY.test(key) && typeof item[key] === 'string');
  const nameKey = naming.find((key) => key.toLowerCase() !== 'id') ?? naming[0];
  if (nameKey === undefined) return flatten(item, pathOf(path, position), depth);
  const rest = Object.fromEntries(Object.entries(item).filter(([key]) => !naming.includes(key)));
  return flatten(rest, pathOf(path, String(item[nameKey]).slice(0, LONGEST_KEY)), depth);
}

/** The fields of a JSON value that stands at `path`. A list of plain items is one field. */
export function flatten(value: unknown, path: string, depth: number): FoundField[] {
  if (value === null || depth > DEEPEST) return [];
  if (isScalar(value)) return [{ name: path, value: String(value), isCode: true }];
  if (!Array.isArray(value)) {
    return Object.entries(value as object).flatMap(([key, inner]) =>
      flatten(inner, pathOf(path, key.slice(0, LONGEST_KEY)), depth + 1),
    );
  }
  const plain = value.map(plainItem);
  if (plain.every(isScalar)) return [{ name: path, value: plain.join(', '), items: plain.map(String), isCode: true }];
  return value.flatMap((item, position) => flattenItem(item, String(position), path, depth + 1));
}

/** The fields for one step of a variable command or a JSON Patch. An object gives one for each value in it. */
export function stepFields(step: VariableStep, path: string, value: unknown): FoundField[] {
  const plain = plainItem(value) ?? '';
  if (step === 'insert' && isRecord(plain)) {
    // It joins a list under its name, if it has one, or else adds its keys to an object.
    const list = path.replace(/\.(?:\d+|-)$/, '');
    const isItem = list !== path || Object.keys(plain).some((key) => NAMING_KEY.test(key));
    const fields = isItem ? flattenItem(plain, UNKNOWN, list, 0) : flatten(plain, path, 0);
    return fields.map((field) => ({ ...field, step: 'set' }));
  }
  const fields = flatten(step === 'set' ? (value ?? '') : plain, path, 0).map((field) => ({ ...field, step }));
  // An object replaces all that stood at its path.
  return fields[0]?.name === path ? fields : [{ name: path, value: '', step: 'remove' }, ...fields];
}

/** The fields for one operation of a JSON Patch. Cards add `delta` and `insert` to the standard's. */
function patchFields({ op, path, to, from, value }: Record<string, unknown>): FoundField[] {
  const pathIn = (pointer: unknown): string =>
    pathOf(
      ...String(pointer)
        .slice(0, DEEPEST * LONGEST_KEY)
        .split('/', DEEPEST),
    );
  const target = pathIn(path ?? to);
  if (op === 'remove') return stepFields('remove', target, '');
  if (op === 'delta') return stepFields('add', target, value);
  if (op === 'replace') return stepFields('set', target, value);
  if (op === 'add' || op === 'insert') return stepFields(/\.(?:\d+|-)$/.test(target) ? 'insert' : 'set', target, value);
  if (op !== 'move' && op !== 'copy') return [];
  const arrived = patchFields({ op: 'add', path: path ?? to, value: UNKNOWN });
  return op === 'move' ? [...stepFields('remove', pathIn(from), ''), ...arrived] : arrived;
}

/** Cuts a text into the fields of each piece of JSON in it, and the text around them, in order. */
export function splitJson(text: string): (string | FoundField[])[] {
  const pieces: (string | FoundField[])[] = [];
  const start = new RegExp(JSON_START);
  let done = 0;
  for (let match = start.exec(text); match; match = start.exec(text)) {
    const closed = endOfJson(text, match.index);
    if (closed === undefined && text.length - match.index > LONGEST_REPAIRED) break;
    const end = closed ?? text.length;
    const value = parseJson(text.slice(match.index, end));
    start.lastIndex = end;
    if (value === undefined) continue;
    pieces.push(text.slice(done, match.index), flatten(isRecord(value) && 'op' in value ? [value] : value, '', 0));
    done = end;
  }
  return [...pieces, text.slice(done)];
}
