import { jsonrepair } from 'jsonrepair';
import { isRecord } from '../stored/repair';
import { NAMING_KEY } from '../lines/labels';
import { DEEPEST, pathOf, type Field } from './field';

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

function parse(json: string): unknown {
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
function flattenItem(item: unknown, position: number, path: string, depth: number): Field[] {
  if (!isRecord(item)) return flatten(item, pathOf(path, String(position)), depth);
  if (typeof item.op === 'string' && typeof item.path === 'string') {
    // A JSON Patch operation. Only those that set a value say what the value now is.
    const target = pathOf(...item.path.slice(0, DEEPEST * LONGEST_KEY).split('/'));
    return ['replace', 'add'].includes(item.op) ? flatten(item.value ?? null, target, depth) : [];
  }
  const naming = Object.keys(item).filter((key) => NAMING_KEY.test(key) && typeof item[key] === 'string');
  const nameKey = naming.find((key) => key.toLowerCase() !== 'id') ?? naming[0];
  if (nameKey === undefined) return flatten(item, pathOf(path, String(position)), depth);
  const rest = Object.fromEntries(Object.entries(item).filter(([key]) => !naming.includes(key)));
  return flatten(rest, pathOf(path, String(item[nameKey]).slice(0, LONGEST_KEY)), depth);
}

function flatten(value: unknown, path: string, depth: number): Field[] {
  if (value === null || depth > DEEPEST) return [];
  if (isScalar(value)) return [{ name: path, value: String(value) }];
  if (!Array.isArray(value)) {
    return Object.entries(value as object).flatMap(([key, inner]) =>
      flatten(inner, pathOf(path, key.slice(0, LONGEST_KEY)), depth + 1),
    );
  }
  const plain = value.map(plainItem);
  if (plain.every(isScalar)) return [{ name: path, value: plain.join(', ') }];
  return value.flatMap((item, position) => flattenItem(item, position, path, depth + 1));
}

/** Cuts a text into the fields of each piece of JSON in it, and the text around them, in order. */
export function splitJson(text: string): (string | Field[])[] {
  const pieces: (string | Field[])[] = [];
  const start = new RegExp(JSON_START);
  let done = 0;
  for (let match = start.exec(text); match; match = start.exec(text)) {
    const closed = endOfJson(text, match.index);
    if (closed === undefined && text.length - match.index > LONGEST_REPAIRED) break;
    const end = closed ?? text.length;
    const value = parse(text.slice(match.index, end));
    start.lastIndex = end;
    if (value === undefined) continue;
    pieces.push(text.slice(done, match.index), flatten(value, '', 0));
    done = end;
  }
  return [...pieces, text.slice(done)];
}
