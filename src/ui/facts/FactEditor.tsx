import { useSignal, type Signal } from '@preact/signals';
import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { OpenChat } from '../../app/kernel/ports';
import { describeError } from '../../core/errors';
import { t } from '../../core/i18n';
import { LONGEST_FACT, toOneLine } from '../../core/memory/facts';
import { notify } from '../../host/dialogs';
import { Button } from '../kit/Button';
import { TextArea } from '../kit/Inputs';
import { Hint, Row, Warning } from '../kit/Text';
import { draftOf } from '../kit/viewState';

/** Past this share of the longest fact, the editor shows how many characters are used. */
const COUNTED_SHARE = 0.8;

/** What the user has typed for a fact and has not saved. It outlives the editor, so closing a dialog loses nothing. */
export const factDraft = (chat: OpenChat, name: string): Signal<string | undefined> =>
  draftOf<string | undefined>(chat, `fact:${name}`, undefined);

interface FactEditorProps {
  /** The text before any typing. */
  text: string;
  draft: Signal<string | undefined>;
  /** The main button's label. */
  accept: string;
  /** When this rejects, the editor shows why and keeps the text. */
  save: (text: string) => Promise<unknown>;
  /** Called after a save, and on Cancel. */
  onDone: () => void;
}

function CharacterCount({ text }: { text: string }): VNode | null {
  const { length } = toOneLine(text);
  const Note = length > LONGEST_FACT ? Warning : Hint;
  return length > LONGEST_FACT * COUNTED_SHARE ? (
    <Note>{t`${length} of at most ${LONGEST_FACT} characters`}</Note>
  ) : null;
}

/** A box for one fact. Enter saves, since a fact is one line. */
export function FactEditor({ text, draft, accept, save, onDone }: FactEditorProps): VNode {
  const box = useRef<HTMLTextAreaElement>(null);
  const note = useSignal<VNode>();
  const typed = draft.value ?? text;
  useLayoutEffect(() => {
    if (draft.value === undefined) box.current?.focus();
    return () => {
      if (draft.value !== undefined)
        notify('info', t`Your fact is not saved yet. It stays in its box until you reload.`);
    };
  }, []);
  const edit = (value: string): void => {
    draft.value = value === text ? undefined : value;
    note.value = undefined;
  };
  const finish = (): void => {
    draft.value = undefined;
    onDone();
  };
  const submit = (): Promise<void> =>
    save(typed).then(finish, (error: unknown) => void (note.value = <Warning>{describeError(error)}</Warning>));
  const onKeyDown = (event: KeyboardEvent): void => {
    // Escape would close the whole dialog, which is seldom meant in the middle of typing.
    const holdsDialog = event.key === 'Escape' && typed !== text;
    if (event.isComposing || (event.key !== 'Enter' && !holdsDialog)) return;
    event.preventDefault();
    event.stopPropagation();
    if (holdsDialog) note.value = <Hint>{t`This fact is not saved yet.`}</Hint>;
    else void submit();
  };
  return (
    <div class="winnow-fact-editor">
      <TextArea
        ref={box}
        rows={text === '' ? 2 : 4}
        aria-label={t`Fact`}
        placeholder={t`For example: Mira owes the ferryman six coins.`}
        autofocus
        value={typed}
        onEdit={edit}
        onKeyDown={onKeyDown}
      />
      <div aria-live="polite">{note.value ?? <CharacterCount text={typed} />}</div>
      <Row>
        <Button class="winnow-fact-save" onPress={submit}>
          {accept}
        </Button>
        <Button onPress={finish}>{t`Cancel`}</Button>
      </Row>
    </div>
  );
}
