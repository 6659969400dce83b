import type { VNode } from 'preact';
import { setLine } from '../../app/ledger/edit';
import { fillLedger } from '../../app/ledger/fill';
import { listLedger } from '../../app/ledger/listing';
import { writeLorebook } from '../../app/ledger/lorebook';
import type { Planner } from '../../app/request/planner';
import { t } from '../../core/i18n';
import { chaptersWithoutLines } from '../../core/ledger/fill';
import { bySubject, holds, type PlacedLine } from '../../core/ledger/fold';
import { fieldKey } from '../../core/status/field';
import { Button } from '../kit/Button';
import { SearchInput, TextInput } from '../kit/Inputs';
import { Fold, Paged } from '../kit/Lists';
import { useApp, useProvided } from '../kit/mount';
import { Hint, Row } from '../kit/Text';
import { draftOf, ViewContext } from '../kit/viewState';
import { useWindow } from '../window/Tab';
import { SubjectCard } from './SubjectCard';

/** With no more lines than this, a search box is only clutter. */
const FEW_LINES = 10;

export interface ShownLedger extends Awaited<ReturnType<typeof listLedger>> {
  /** How many chapters have no lines. */
  unfilled: number;
}

export const readLedgerView = async (planner: Planner): Promise<ShownLedger> => ({
  ...(await listLedger(planner)),
  unfilled: chaptersWithoutLines(planner.session.memory()).length,
});

function NewLine(): VNode {
  const app = useApp();
  const { session } = useWindow();
  const [subject, topic, value] = [
    draftOf(session.chat, 'ledger subject', ''),
    draftOf(session.chat, 'ledger topic', ''),
    draftOf(session.chat, 'ledger value', ''),
  ];
  const add = async (): Promise<void> => {
    await setLine(session, { subject: subject.value, topic: topic.value }, value.value);
    topic.value = value.value = '';
  };
  const onEnter = (): void => void app.attempt(add);
  return (
    <Fold id="new line" summary={t`Add a line`}>
      <div class="winnow-row winnow-new-line">
        <TextInput aria-label={t`Subject`} placeholder={t`Subject`} text={subject} onEnter={onEnter} />
        <TextInput aria-label={t`Topic`} placeholder={t`Topic`} text={topic} onEnter={onEnter} />
        <TextInput aria-label={t`Value`} placeholder={t`Value`} text={value} onEnter={onEnter} />
        <Button onPress={add}>{t`Add`}</Button>
      </div>
    </Fold>
  );
}

function Summary({ lines, isSent }: ShownLedger): VNode {
  const { session } = useWindow();
  const { ledger, recall } = session.options();
  const holding = lines.filter(holds);
  const sent = holding.filter(isSent).length;
  if (!ledger.enabled) return <Hint>{t`The ledger is switched off, so none of it is sent.`}</Hint>;
  if (lines.length === 0)
    return (
      <Hint>{t`What holds now of each person, place, thing and open matter appears here once the chat has chapters.`}</Hint>
    );
  return (
    <Hint>
      {t`What holds now, as of the last recapped message. Lines in the next request: ${sent} of ${holding.length}.`}{' '}
      {sent < holding.length && recall.enabled && t`The others are recalled when they come up.`}
    </Hint>
  );
}

/** The ledger by subject, with the subjects that the story changed last first. */
export function LedgerView({ ledger }: { ledger: ShownLedger }): VNode {
  const app = useApp();
  const { session } = useWindow();
  const { lines, isSent, unfilled } = ledger;
  const search = useProvided(ViewContext).get('ledger search', '');
  const wanted = fieldKey(search.value);
  const found =
    wanted === '' ? lines : lines.filter(({ key, value }) => key.includes(wanted) || fieldKey(value).includes(wanted));
  // By its chapters and not by the user's edits, which would move a subject from under the pointer.
  const lastOf = (some: PlacedLine[]): number =>
    some.reduce((last, { chapter }) => Math.max(last, chapter?.to ?? 0), 0);
  const subjects = bySubject(found)
    .map((group) => ({ ...group, last: lastOf(group.lines) }))
    .sort((a, b) => b.last - a.last);
  return (
    <section class="winnow-ledger" aria-labelledby="winnow_ledger_title">
      <h4 id="winnow_ledger_title">{t`Ledger`}</h4>
      <Summary {...ledger} />
      {(lines.length > FEW_LINES || wanted !== '') && <SearchInput label={t`Find in the ledger`} text={search} />}
      {found.length === 0 && wanted !== '' && <Hint>{t`No line has that.`}</Hint>}
      <Paged id={`subjects:${wanted}`} items={subjects}>
        {({ subject, lines: own }) => (
          <SubjectCard key={fieldKey(subject)} subject={subject} lines={own} isSent={isSent} />
        )}
      </Paged>
      <NewLine />
      <Row>
        {unfilled > 0 && (
          <Button
            title={t`Has the model give ledger lines to the chapters that have none.`}
            onPress={() => fillLedger(app.recapper)}
          >
            {t`Fill in from older chapters (${unfilled})`}
          </Button>
        )}
        {lines.some(holds) && (
          <Button
            title={t`Writes the ledger into a lorebook, with one entry for each subject.`}
            onPress={async () => session.host.notify('success', (await writeLorebook(session)).told)}
          >
            {t`Write a lorebook`}
          </Button>
        )}
      </Row>
    </section>
  );
}
