import { useSignal } from '@preact/signals';
import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { addFact, editFact, listFacts, removeFact } from '../../app/facts';
import { t } from '../../core/i18n';
import type { Fact } from '../../core/stored/chatState';
import { confirm } from '../../host/dialogs';
import { Button, IconButton, type ButtonProps } from '../kit/Button';
import { useLiveApp } from '../kit/live';
import { Hint, Row } from '../kit/Text';
import { FactMembers } from '../members/Members';
import { useWindow } from '../window/Tab';
import { factDraft, FactEditor } from './FactEditor';

interface EditableFactProps {
  /** Undefined for a new fact. */
  fact?: Fact;
  save: (text: string) => Promise<unknown>;
  /** Draws what shows while the editor is closed, given the props for the button that opens it. */
  children: (opener: Pick<ButtonProps, 'ref' | 'onPress'>) => VNode;
}

/** Turns into a fact's editor, and back. It starts as the editor if the user left a draft in it. */
function EditableFact({ fact, save, children }: EditableFactProps): VNode {
  const draft = factDraft(useWindow().session.chat, fact?.id ?? 'new');
  const opener = useRef<HTMLButtonElement>(null);
  const state = useSignal<'shown' | 'editing' | 'edited'>(draft.peek() === undefined ? 'shown' : 'editing');
  useLayoutEffect(() => {
    if (state.value === 'edited') opener.current?.focus();
  }, [state.value]);
  if (state.value !== 'editing') return children({ ref: opener, onPress: () => (state.value = 'editing') });
  return (
    <FactEditor
      text={fact?.text ?? ''}
      draft={draft}
      accept={fact ? t`Save` : t`Add the fact`}
      save={save}
      onDone={() => (state.value = 'edited')}
    />
  );
}

/** The open chat's facts, and a way to add one. */
export function Facts(): VNode {
  const session = useLiveApp().requireSession();
  const heading = useRef<HTMLElement>(null);
  const facts = listFacts(session);
  const remove = async ({ id, text }: Fact): Promise<void> => {
    if (!(await confirm(t`Remove the fact "${text}"?`, t`Remove`))) return;
    await removeFact(session, id);
    heading.current?.focus();
  };
  return (
    <details class="winnow-facts" open>
      <summary ref={heading}>{t`Facts (${facts.length})`}</summary>
      <Hint>{t`A fact is one line that is always sent, word for word.`}</Hint>
      <ul class="winnow-list">
        {facts.map((fact) => (
          <li key={fact.id} class="winnow-card" data-fact={fact.id}>
            <EditableFact fact={fact} save={(text) => editFact(session, fact.id, text)}>
              {(opener) => (
                <div class="winnow-fact">
                  <span>{fact.text}</span>
                  <IconButton icon="pencil" label={t`Edit the fact`} {...opener} />
                  <IconButton icon="trash-can" label={t`Remove the fact`} onPress={() => remove(fact)} />
                </div>
              )}
            </EditableFact>
            <FactMembers fact={fact} />
          </li>
        ))}
      </ul>
      <EditableFact save={(text) => addFact(session, text)}>
        {(opener) => (
          <Row>
            <Button {...opener}>{t`New fact`}</Button>
          </Row>
        )}
      </EditableFact>
    </details>
  );
}
