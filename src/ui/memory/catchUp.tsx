import { signal, type Signal } from '@preact/signals';
import type { VNode } from 'preact';
import type { CatchUpChoice } from '../../app/kernel/ports';
import type { Winnow } from '../../app/winnow';
import { t } from '../../core/i18n';
import { connectionProfiles } from '../../host/model';
import { connectionItems } from '../drawer/Controls';
import { openDialog } from '../kit/dialog';
import { Checkbox, Labelled, Select } from '../kit/Inputs';
import { useApp } from '../kit/mount';
import { Hint } from '../kit/Text';

/** `usual` is the Connection Profile that the settings name for recaps. */
function ConnectionChoice({ usual, choice }: { usual: string; choice: Signal<CatchUpChoice> }): VNode {
  const { store, chat } = useApp();
  const { connection, keep } = choice.value;
  const profile = store.profileName(chat);
  if (connectionProfiles().length === 0)
    return <Hint>{t`A cheaper model can write recaps: save it as a Connection Profile, then choose it here.`}</Hint>;
  return (
    <>
      <Labelled label={t`Write recaps with`}>
        <Select
          items={connectionItems(usual)}
          value={connection}
          onChange={(chosen) => (choice.value = { connection: chosen, keep })}
        />
      </Labelled>
      {connection !== usual && (
        <>
          <Hint>{t`This chat's text goes to that connection, for this catch-up only.`}</Hint>
          <Checkbox checked={keep} onChange={(on) => (choice.value = { connection, keep: on })}>
            {profile === ''
              ? t`Use it for later recaps too, in every chat that has no profile`
              : t`Use it for later recaps too, in every chat with the profile "${profile}"`}
          </Checkbox>
        </>
      )}
    </>
  );
}

/** Asks before a catch-up, which recaps a long stretch of the chat in many calls. Resolves to undefined for no. */
export async function askCatchUp(app: Winnow, question: string, usual: string): Promise<CatchUpChoice | undefined> {
  const choice = signal({ connection: usual, keep: false });
  const { result } = openDialog(
    app,
    { title: t`Writing recaps`, class: 'winnow-catch-up', accept: t`Start` },
    <>
      <p>{question}</p>
      <ConnectionChoice usual={usual} choice={choice} />
    </>,
  );
  return (await result) ? choice.value : undefined;
}
