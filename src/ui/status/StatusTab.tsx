import type { VNode } from 'preact';
import { statusHistory } from '../../app/status';
import { t } from '../../core/i18n';
import { pointsOf } from '../../core/status/numbers';
import { useApp } from '../kit/mount';
import { Hint, Row } from '../kit/Text';
import { Tab, useWindow } from '../window/Tab';
import { RemedyButton } from '../window/Verdict';
import { CHART_WIDTH } from './Chart';
import { FieldList, type ChartedField } from './FieldList';

const NoFields = (): VNode => (
  <>
    <Hint>{t`No status block with fields was found in this chat.`}</Hint>
    <Hint>{t`Once Winnow knows this chat's blocks, their values and changes appear here.`}</Hint>
    <Row>
      <RemedyButton remedy="find_blocks" />
    </Row>
  </>
);

/** The fields of the open chat's status blocks: their current values, a chart for each number, and their changes. */
export function StatusTab(): VNode {
  const app = useApp();
  const { session, goTo } = useWindow();
  const read = async (): Promise<ChartedField[]> => {
    const fields: ChartedField[] = [];
    const pace = app.host.pacer();
    for (const history of await statusHistory(session)) {
      await pace();
      fields.push({ ...history, points: pointsOf(history, CHART_WIDTH) });
    }
    return fields;
  };
  return (
    <Tab name="status" read={read}>
      {(fields) => (fields.length === 0 ? <NoFields /> : <FieldList fields={fields} goTo={goTo} />)}
    </Tab>
  );
}
