import type { VNode } from 'preact';
import { setValue, undoCorrection } from '../../app/status';
import type { StoredCorrection } from '../../core/chat/rewrite';
import { t } from '../../core/i18n';
import { shortened } from '../../core/shortened';
import type { Slip } from '../../core/status/slips';
import { Button } from '../kit/Button';
import { Actions, Row, Warning } from '../kit/Text';
import { GoToButton } from '../window/MessageRow';
import { useWindow } from '../window/Tab';

/** A value in a sentence or on a button is shortened to this. */
const LONGEST_QUOTED = 60;
const quoted = (value: string): string => shortened(value.replace(/\s+/g, ' '), LONGEST_QUOTED);

/** A likely slip, with buttons to go back to the earlier value and to read the reply. */
export function SlipNotice({ slip }: { slip: Slip }): VNode {
  const { session } = useWindow();
  const { field, index, offer } = slip;
  return (
    <li class="winnow-matter winnow-slip">
      <Warning>
        {slip.kind === 'jump'
          ? t`${field} went from ${quoted(offer)} to ${quoted(slip.to)} in message ${index}, whose story does not mention it.`
          : t`${field} lost "${quoted(slip.items.join(', '))}" in message ${index}, whose story does not mention it.`}
      </Warning>
      <Actions>
        <Button title={`${field}: ${offer}`} onPress={() => setValue(session, field, offer)}>
          {slip.kind === 'jump' ? t`Restore ${quoted(offer)}` : t`Put it back`}
        </Button>
        <GoToButton index={index} />
      </Actions>
    </li>
  );
}

/** The user's last correction, with a button to undo it. */
export function LastCorrection({ field, index, was, now }: StoredCorrection & { index: number }): VNode {
  const { session } = useWindow();
  return (
    <Row>
      <span class="winnow-correction">{t`You corrected ${field} in message ${index}: ${quoted(was)} → ${quoted(now)}`}</span>
      <Actions>
        <Button onPress={() => undoCorrection(session)}>{t`Undo`}</Button>
      </Actions>
    </Row>
  );
}
