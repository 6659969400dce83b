import type { VNode } from 'preact';
import { adoptByHand } from '../../app/arrival/offers';
import { setMark } from '../../app/chat/marks';
import { switchWinnow } from '../../app/kernel/switch';
import type { Winnow } from '../../app/winnow';
import type { Remedy, Verdict } from '../../core/context/verdict';
import { t } from '../../core/i18n';
import { showFindBlocks } from '../blocks/FindBlocks';
import { Button, type ButtonProps } from '../kit/Button';
import { useApp } from '../kit/mount';
import { Hint, Icon } from '../kit/Text';
import { compactByHand, repairByHand } from '../memory/actions';
import { showPatternEditor } from '../patterns/PatternEditor';

function switchMemoryOn(app: Winnow): Promise<void> {
  const chat = app.requireChat();
  return app.store.saveState(chat, { injection: { ...app.store.state(chat).injection, enabled: true } });
}

const endOnlyRange = (app: Winnow): Promise<unknown> =>
  setMark(app.requireSession(), 'only', { from: 0, to: app.requireChat().messages.length - 1 }, false);

const switchStrippingOn = (app: Winnow): unknown =>
  app.store.changeSettings((settings) => (settings.content_stripping.apply_to_prompt = true));

const remedies = (): Record<Remedy, [label: string, tooltip: string, run: (app: Winnow) => unknown]> => ({
  compact: [t`Compact Now`, t`Have the model write recaps of all but the newest messages`, compactByHand],
  adopt: [
    t`Adopt them`,
    t`Turns another tool's summaries of this chat into its memory, with no model call.`,
    (app) => adoptByHand(app.arrival),
  ],
  repair: [t`Repair`, t`Have the model write the out-of-date recaps again`, repairByHand],
  memory_on: [t`Switch the memory on`, t`Send this chat's recaps in place of their messages`, switchMemoryOn],
  send_all: [t`Send all messages again`, t`Remove the range that alone is sent`, endOnlyRange],
  find_blocks: [t`Find status blocks`, t`Look for text that the replies repeat. It calls no model`, showFindBlocks],
  patterns: [t`Manage patterns`, t`See and edit the patterns that tell Winnow what a block is`, showPatternEditor],
  strip_on: [t`Switch stripping on`, t`Send only the current status block. The chat stays as it is`, switchStrippingOn],
  winnow_on: [
    t`Switch Winnow on`,
    t`Let Winnow shape this chat's requests again`,
    (app) => switchWinnow(app.requireSession(), true),
  ],
});

interface RemedyButtonProps extends Pick<ButtonProps, 'id' | 'disabled'> {
  remedy: Remedy;
  /** False for a button that is there although the verdict does not advise it. It is then not highlighted. */
  advised?: boolean;
}

/** The button for a remedy, which is the action that a verdict advises, such as "Compact Now". */
export function RemedyButton({ remedy, advised = true, ...attributes }: RemedyButtonProps): VNode {
  const app = useApp();
  const [label, tooltip, run] = remedies()[remedy];
  return (
    <Button
      class={advised ? 'winnow-primary' : undefined}
      data-remedy={advised ? remedy : undefined}
      title={tooltip}
      onPress={() => run(app)}
      {...attributes}
    >
      {label}
    </Button>
  );
}

/** The verdict is one sentence on how the chat stands, such as "Nothing is forgotten". */
export const VerdictText = ({ verdict: { tone, text, advice } }: { verdict: Verdict }): VNode => (
  <>
    <p class="winnow-verdict-text" data-tone={tone}>
      <Icon name={tone === 'good' ? 'circle-check' : 'triangle-exclamation'} />
      <strong>{text}</strong>
    </p>
    {advice && <Hint>{advice}</Hint>}
  </>
);
