import { useSignal } from '@preact/signals';
import type { VNode } from 'preact';
import { dismissSuggestion, joinNames, keepSuggestion, pinLine, separateName, setLine } from '../../app/ledger/edit';
import { subjectNames } from '../../app/ledger/lines';
import { t } from '../../core/i18n';
import { hasEnded, holds, type PlacedLine } from '../../core/ledger/fold';
import { historyOf } from '../../core/ledger/history';
import { ENDED } from '../../core/memory/ledgerLines';
import { Button, IconButton } from '../kit/Button';
import { Paged } from '../kit/Lists';
import { Row, Tag } from '../kit/Text';
import { FieldCard } from '../status/FieldList';
import { ValueEditor } from '../status/ValueEditor';
import { useWindow } from '../window/Tab';
import { namesIn } from '../../core/story/unseen';

interface LineProps {
  line: PlacedLine;
  sent: boolean;
}

/** Whatever is unusual about a line. Most have no tag. */
function LineTags({ line, sent }: LineProps): VNode {
  const { session } = useWindow();
  const { absent } = line;
  return (
    <>
      {line.pinned && <Tag>{t`Pinned`}</Tag>}
      {line.author === 'user' && <Tag>{t`Yours`}</Tag>}
      {line.author === 'suggestion' && <Tag>{t`Suggested`}</Tag>}
      {line.author === 'model' && line.chapter?.status === 'outdated' && <Tag>{t`Out of date`}</Tag>}
      {absent.length > 0 && <Tag>{t`Not for ${namesIn(absent, session.rules().company)}`}</Tag>}
      {!sent && !hasEnded(line) && absent.length === 0 && <Tag>{t`Not sent`}</Tag>}
    </>
  );
}

function LineCard({ line, sent }: LineProps): VNode {
  const { session, goTo } = useWindow();
  const field = { ...historyOf(line), points: [], edit: (value: string) => setLine(session, line, value) };
  const actions = holds(line) && (
    <Row>
      <Button
        title={t`Send this line before others when the ledger does not fit`}
        onPress={() => pinLine(session, line, !line.pinned)}
      >
        {line.pinned ? t`Unpin` : t`Pin`}
      </Button>
      <Button title={t`This no longer holds`} onPress={() => setLine(session, line, ENDED)}>{t`End`}</Button>
    </Row>
  );
  return (
    <FieldCard
      field={field}
      label={line.topic}
      tags={<LineTags line={line} sent={sent} />}
      actions={actions}
      goTo={goTo}
    >
      {line.author === 'suggestion' && (
        <Row>
          <Button class="winnow-suggestion-keep" onPress={() => keepSuggestion(session, line)}>{t`Keep`}</Button>
          <Button onPress={() => dismissSuggestion(session, line)}>{t`Dismiss`}</Button>
        </Row>
      )}
    </FieldCard>
  );
}

interface SubjectProps {
  subject: string;
  lines: readonly PlacedLine[];
  isSent: (line: PlacedLine) => boolean;
}

/** One subject's lines, with the ended ones last. */
export function SubjectCard({ subject, lines, isSent }: SubjectProps): VNode {
  const { session } = useWindow();
  const joining = useSignal(false);
  const draft = useSignal('');
  return (
    <li class="winnow-subject" data-subject={subject}>
      <div class="winnow-subject-head">
        <h5>{subject}</h5>
        {subjectNames(session)
          .others(subject)
          .map((name) => (
            <Button
              key={name}
              title={t`Make this a subject of its own again`}
              onPress={() => separateName(session, name)}
            >
              {t`Separate ${name}`}
            </Button>
          ))}
        <IconButton
          icon="link"
          label={t`Join ${subject} to another name`}
          onPress={() => (joining.value = !joining.value)}
        />
      </div>
      {joining.value && (
        <ValueEditor
          label={t`${subject} is the same as`}
          draft={draft}
          save={(into) => joinNames(session, subject, into)}
          onDone={() => (joining.value = false)}
        />
      )}
      <Paged id={`subject:${subject}`} items={lines.toSorted((a, b) => Number(hasEnded(a)) - Number(hasEnded(b)))}>
        {(line) => <LineCard key={line.key} line={line} sent={isSent(line)} />}
      </Paged>
    </li>
  );
}
