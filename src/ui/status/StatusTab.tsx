import type { VNode } from 'preact';
import { lastCorrection, likelySlips, setValue, statusHistory } from '../../app/status';
import { t } from '../../core/i18n';
import { pointsOf } from '../../core/status/numbers';
import type { Slip } from '../../core/status/slips';
import { useApp } from '../kit/mount';
import { Hint, Row } from '../kit/Text';
import { LedgerView, readLedgerView, type ShownLedger } from '../ledger/LedgerView';
import { Tab, useWindow } from '../window/Tab';
import { RemedyButton } from '../window/Verdict';
import { CHART_WIDTH } from './Chart';
import { FieldList, type ChartedField } from './FieldList';
import { LastCorrection, SlipNotice } from './Slips';

interface StatusView {
  fields: ChartedField[];
  ledger: ShownLedger;
  slips: Slip[];
  correction: ReturnType<typeof lastCorrection>;
}

const NoFields = (): VNode => (
  <>
    <Hint>{t`No status block with fields was found in this chat.`}</Hint>
    <Hint>{t`Once Winnow knows this chat's blocks, their values and changes appear here.`}</Hint>
    <Row>
      <RemedyButton remedy="find_blocks" />
    </Row>
  </>
);

/** What holds now: the fields of the open chat's status blocks, and the ledger. */
export function StatusTab(): VNode {
  const app = useApp();
  const { session, goTo } = useWindow();
  const read = async (): Promise<StatusView> => {
    const histories = await statusHistory(session);
    const fields: ChartedField[] = [];
    const pace = app.host.pacer();
    for (const history of histories) {
      await pace();
      const edit = history.current && ((value: string) => setValue(session, history.name, value));
      fields.push({ ...history, points: pointsOf(history, CHART_WIDTH), edit });
    }
    const ledger = await readLedgerView(app.planner);
    return { fields, ledger, slips: await likelySlips(session, histories), correction: lastCorrection(session) };
  };
  return (
    <Tab name="status" read={read}>
      {({ fields, ledger, slips, correction }) => (
        <>
          {slips.length > 0 && (
            <ul class="winnow-list" aria-label={t`Likely slips`}>
              {slips.map((slip) => (
                <SlipNotice key={`${slip.index} ${slip.field}`} slip={slip} />
              ))}
            </ul>
          )}
          <div aria-live="polite">{correction && <LastCorrection {...correction} />}</div>
          {fields.length === 0 ? <NoFields /> : <FieldList fields={fields} goTo={goTo} />}
          <LedgerView ledger={ledger} />
        </>
      )}
    </Tab>
  );
}
