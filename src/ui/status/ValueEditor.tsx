import { useSignal, type Signal } from '@preact/signals';
import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { describeError } from '../../core/errors';
import { t } from '../../core/i18n';
import { Button } from '../kit/Button';
import { TextInput } from '../kit/Inputs';
import { Actions, Row, Warning } from '../kit/Text';

interface ValueEditorProps {
  label: string;
  draft: Signal<string>;
  /** When this rejects, the editor shows why and keeps the text. */
  save: (value: string) => Promise<unknown>;
  /** Called after a save, and on Cancel or Escape. */
  onDone: () => void;
}

/** A box for one field's value. Enter saves. */
export function ValueEditor({ label, draft, save, onDone }: ValueEditorProps): VNode {
  const frame = useRef<HTMLDivElement>(null);
  const error = useSignal('');
  useLayoutEffect(() => {
    const box = frame.current?.querySelector('input');
    box?.focus();
    box?.select();
  }, []);
  const submit = (): Promise<void> =>
    save(draft.value).then(onDone, (cause: unknown) => void (error.value = describeError(cause)));
  // Either key would otherwise close the whole window.
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.isComposing || !['Enter', 'Escape'].includes(event.key)) return;
    event.preventDefault();
    event.stopPropagation();
    if (event.key === 'Escape') onDone();
    else void submit();
  };
  return (
    <div ref={frame} class="winnow-value-editor" onKeyDown={onKeyDown}>
      <Row>
        <TextInput aria-label={label} placeholder={label} text={draft} />
        <Actions>
          <Button onPress={submit}>{t`Save`}</Button>
          <Button onPress={onDone}>{t`Cancel`}</Button>
        </Actions>
      </Row>
      <div aria-live="polite">{error.value !== '' && <Warning>{error.value}</Warning>}</div>
    </div>
  );
}
