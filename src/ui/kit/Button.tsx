import type { ButtonHTMLAttributes, Ref, VNode } from 'preact';
import { useRef } from 'preact/hooks';
import { checkImportSize } from '../../core/stored/jsonFile';
import { readFile } from '../../host/files';
import { useEdits } from './Inputs';
import { useApp } from './mount';
import { Icon, type WithChildren } from './Text';

export interface ButtonProps extends Omit<ButtonHTMLAttributes, 'class' | 'ref'> {
  /** If it throws or rejects, the user is shown the error. */
  onPress: () => unknown;
  /**
   * Counts each click of a double click, as a pager's buttons should. Other buttons ignore the second click, since
   * by then it may land on another row's button.
   */
  repeats?: boolean;
  /** Looks and acts disabled, but keeps the keyboard's focus, which a really disabled button loses. */
  inactive?: boolean;
  class?: string;
  ref?: Ref<HTMLButtonElement>;
}

/** A button without SillyTavern's look, such as a tab or a mark on a message. */
export function BareButton({ onPress, repeats, inactive, ...attributes }: ButtonProps): VNode {
  const app = useApp();
  return (
    <button
      type="button"
      aria-disabled={inactive}
      onClick={({ detail: clicks }) => {
        if (!inactive && (repeats === true || clicks <= 1)) void app.attempt(onPress);
      }}
      onKeyDown={(event) => {
        // SillyTavern clicks a `.menu_button` on Enter, and so does the browser. That would be two presses.
        if (event.key === 'Enter') event.stopPropagation();
      }}
      {...attributes}
    />
  );
}

export const Button = ({ class: classes = '', ...props }: ButtonProps): VNode => (
  <BareButton {...props} class={`menu_button ${classes}`} />
);

export const IconButton = ({ icon, label, ...props }: ButtonProps & { icon: string; label: string }): VNode => (
  <Button title={label} aria-label={label} {...props} class={`winnow-icon-button ${props.class ?? ''}`}>
    <Icon name={icon} />
  </Button>
);

interface FileButtonProps extends WithChildren {
  /** The id of the hidden file input, which scripts fill. */
  inputId: string;
  id?: string;
  title?: string;
  /** Gets a function that reads the chosen file, and rejects if the file is too large. */
  onFile: (read: () => Promise<string>) => unknown;
}

/** A button that asks for a JSON file. The same file may be chosen again. */
export function FileButton({ inputId, onFile, ...button }: FileButtonProps): VNode {
  const app = useApp();
  const input = useRef<HTMLInputElement>(null);
  useEdits(input, (element) => {
    const file = element.files?.[0];
    if (!file) return;
    element.value = '';
    const read = async (): Promise<string> => {
      checkImportSize(file.size);
      return readFile(file);
    };
    void app.attempt(() => onFile(read));
  });
  return (
    <>
      <input ref={input} id={inputId} type="file" accept=".json,application/json" hidden />
      <Button {...button} onPress={() => input.current?.click()} />
    </>
  );
}
