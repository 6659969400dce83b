import { setLine } from '../../app/ledger/edit';
import { fillLedger } from '../../app/ledger/fill';
import { subjectNames } from '../../app/ledger/lines';
import { listLedger } from '../../app/ledger/listing';
import { writeLorebook } from '../../app/ledger/lorebook';
import type { Planner } from '../../app/request/planner';
import type { Winnow } from '../../app/winnow';
import { t } from '../../core/i18n';
import { bySubject, hasEnded } from '../../core/ledger/fold';
import { toOneLine } from '../../core/memory/facts';
import { fieldKey } from '../../core/status/field';
import type { Argument } from '../../host/slashCommands';
import type { Command, CommandCall } from '../commands/define';

/** The lines that have not ended: of one subject, by any of its names, or of all. */
async function report(planner: Planner, name: string, tell: CommandCall['tell']): Promise<object[]> {
  const { lines, isSent } = await listLedger(planner);
  const wanted = fieldKey(subjectNames(planner.session).of(toOneLine(name)));
  const found = bySubject(
    lines.filter((line) => !hasEnded(line) && (wanted === '' || fieldKey(line.subject) === wanted)),
  );
  const listed = found.flatMap(({ subject, lines: own }) =>
    own.map((line) => ({ subject, topic: line.topic, value: line.value, index: line.index, sent: isSent(line) })),
  );
  tell(t`Ledger lines: ${listed.length}.`);
  return listed;
}

export function ledgerCommands(app: Winnow): Command[] {
  const subject: Argument = { description: t`A person, place, thing or open matter, such as Mira`, type: 'string' };
  return [
    {
      name: 'ledger',
      help: t`Returns what the ledger holds of one subject, or of all.`,
      unnamed: subject,
      run: ({ value, tell }) => report(app.planner, value, tell),
    },
    {
      name: 'ledger-set',
      help: t`Sets a line of the ledger, until a later chapter changes it. Returns the subject's lines.`,
      named: {
        subject: { ...subject, required: true },
        topic: { description: t`What the line is about, such as whereabouts`, type: 'string', required: true },
      },
      unnamed: { description: t`The value, or - to end the line`, type: 'string', required: true },
      async run({ text, value, tell }) {
        const { planner } = app;
        const line = { subject: text('subject') ?? '', topic: text('topic') ?? '' };
        await setLine(planner.session, line, value);
        return report(planner, line.subject, tell);
      },
    },
    {
      name: 'ledger-fill',
      help: t`Has the model give ledger lines to the chapters that have none.`,
      async run({ quiet, tell }) {
        const chapters = await fillLedger(app.recapper, quiet);
        tell(t`Chapters that were given lines: ${chapters}.`);
        return { chapters };
      },
    },
    {
      name: 'ledger-lorebook',
      help: t`Writes the ledger into a lorebook, with one entry for each subject.`,
      named: { name: { description: t`The lorebook's name`, type: 'string' } },
      async run({ text, tell }) {
        const { name, entries, told } = await writeLorebook(app.requireSession(), text('name'));
        tell(told);
        return { name, entries };
      },
    },
  ];
}
