import { fieldKey, pathOf, topicOf, UNKNOWN, type FoundField } from './field';
import { itemsOf } from './items';
import { numberIn } from './quantity';
import { valueNow, type FieldHistory, type Timeline } from './timeline';

/** Stands first in a list whose earlier items no block has shown. */
const EARLIER_ITEMS = '…';

const parentOf = (path: string): string => path.slice(0, Math.max(0, path.lastIndexOf('.')));
/** A list's position in a path: a number, or `-` for its end. */
const isPosition = (step: string): boolean => /^(?:\d+|-)$/.test(step);

/** Records fields on a timeline, and works out what each variable command makes of the value before it. */
export class Variables {
  /** The items of each field that is known to be a list. */
  private readonly lists = new Map<FieldHistory, string[]>();
  /** For each path, by its key, the paths directly under it that have not been removed, in order. */
  private readonly children = new Map<string, Map<string, string>>();

  constructor(private readonly timeline: Timeline) {}

  /** Returns the history that the field gave its value to, if there is one such. */
  apply(index: number, field: FoundField): FieldHistory | undefined {
    const { step, value, items } = field;
    if (!step) return this.write(index, field.name, value, items);
    const path = this.resolve(field.name, step === 'insert');
    const [list, position] = [parentOf(path), topicOf(path)];
    if (isPosition(position) && (step !== 'add' || this.itemsAt(list)) && !this.isKnown(path)) {
      if (step !== 'set' || this.itemsAt(list)) return this.changeItem(index, list, position, field);
    }
    if (step === 'add') return this.write(index, path, this.sum(path, value));
    if (step === 'insert') return this.changeItem(index, path, '-', field);
    if (step === 'remove' && value !== '') return this.removeNamed(index, path, value);
    const isLeaf = !this.children.get(fieldKey(path))?.size;
    this.remove(index, path);
    return step === 'set' && (value !== '' || isLeaf) ? this.write(index, path, value, items) : undefined;
  }

  private isKnown(path: string): boolean {
    return this.children.get(fieldKey(parentOf(path)))?.has(fieldKey(path)) ?? false;
  }

  /** The path with each position in a list of named things replaced by the name: `bag.0.count` is `bag.Rope.count`. */
  private resolve(path: string, isInsertion: boolean): string {
    return path.split('.').reduce((parent, step, i, steps) => {
      const plain = pathOf(parent, step);
      if (!/^\d+$/.test(step) || this.isKnown(plain) || (isInsertion && i === steps.length - 1)) return plain;
      return [...(this.children.get(fieldKey(parent))?.values() ?? [])][Number(step)] ?? plain;
    }, '');
  }

  private write(index: number, path: string, value: string, items?: string[]): FieldHistory {
    const history = this.timeline.record(index, path, value);
    if (items) this.lists.set(history, items);
    else this.lists.delete(history);
    for (let child = path; child.includes('.') || child === path; child = parentOf(child)) {
      if (!this.adopt(child)) break;
    }
    return history;
  }

  /** Lists a path under its parent. False if it is there already. */
  private adopt(path: string): boolean {
    const parent = fieldKey(parentOf(path));
    const siblings = this.children.get(parent) ?? new Map<string, string>();
    this.children.set(parent, siblings);
    return !siblings.has(fieldKey(path)) && Boolean(siblings.set(fieldKey(path), path));
  }

  /** Ends a field and all that are under it. */
  private remove(index: number, path: string): void {
    for (const child of this.children.get(fieldKey(path))?.values() ?? []) this.remove(index, child);
    this.children.get(fieldKey(parentOf(path)))?.delete(fieldKey(path));
    if (this.timeline.find(path)) this.timeline.record(index, path, '');
  }

  private itemsAt(path: string): string[] | undefined {
    const history = this.timeline.find(path);
    return history && (this.lists.get(history) ?? itemsOf(valueNow(history)));
  }

  private sum(path: string, step: string): string {
    const history = this.timeline.find(path);
    const before = history ? valueNow(history) : '';
    const total = (/^-?[\d.]+$/.test(before) ? Number(before) : (numberIn(before) ?? NaN)) + Number(step);
    return Number.isNaN(total) || step === '' ? UNKNOWN : String(Number(total.toPrecision(15)));
  }

  private writeList(index: number, path: string, items: string[]): FieldHistory {
    return this.write(index, path, items.join(', '), items);
  }

  private changeItem(index: number, path: string, position: string, { step, value }: FoundField): FieldHistory {
    const items = this.itemsAt(path) ?? [EARLIER_ITEMS];
    const isPartial = items[0] === EARLIER_ITEMS || items[0] === UNKNOWN;
    const at = position === '-' || isPartial ? items.length : Number(position);
    if (step === 'insert') return this.writeList(index, path, items.toSpliced(at, 0, value));
    if (at >= items.length || step === 'add') return this.write(index, path, UNKNOWN);
    return this.writeList(index, path, step === 'set' ? items.with(at, value) : items.toSpliced(at, 1));
  }

  /** Removes the item of a list, or the key of an object, that has this name. */
  private removeNamed(index: number, path: string, name: string): FieldHistory | undefined {
    const items = this.itemsAt(path) ?? [];
    const at = items.findIndex((item) => fieldKey(item) === fieldKey(name));
    if (at >= 0) return this.writeList(index, path, items.toSpliced(at, 1));
    this.remove(index, pathOf(path, name));
    return undefined;
  }
}
