import type { VNode } from 'preact';
import { findPassages } from '../../app/recall';
import { previewRequest } from '../../app/send/report';
import { verdictOn } from '../../app/window/verdict';
import type { Winnow } from '../../app/winnow';
import type { Injected } from '../../core/context/injections';
import type { Plan } from '../../core/context/plan';
import type { Report } from '../../core/context/report';
import type { Verdict } from '../../core/context/verdict';
import { describeWarning } from '../../core/context/warnings';
import { t } from '../../core/i18n';
import type { Passage } from '../../core/recall/quote';
import { CostView } from '../cost/CostView';
import { Fold } from '../kit/Lists';
import { useApp } from '../kit/mount';
import { Hint, LongText, Row, Warning } from '../kit/Text';
import { MemberChoice, shownMember, shownSpeaker } from '../members/Members';
import { Queue } from '../memory/Queue';
import { RecallView } from '../recall/RecallView';
import { Tab, useWindow } from '../window/Tab';
import { RemedyButton, VerdictText } from '../window/Verdict';
import { MessageRuns } from './MessageRuns';
import { TokenBar } from './TokenBar';

interface NextRequestProps {
  plan: Plan;
  report: Report;
  verdict: Verdict;
  passages: readonly Passage[];
}

async function readRequest(app: Winnow, speaker: string | undefined): Promise<NextRequestProps> {
  const { plan, report } = await previewRequest(app.sender, speaker);
  const recalls = plan.injections.some(({ key }) => key === 'recall');
  const passages = recalls ? (await findPassages(app.recall, plan)).passages : [];
  await app.costs.pricing;
  return { plan, report, passages, verdict: await verdictOn(app, plan) };
}

function AddedText({ injected: { key, text, tokens } }: { injected: Injected }): VNode {
  const names = {
    memory: t`Memory`,
    ledger: t`Ledger`,
    facts: t`Facts`,
    corrections: t`Corrections`,
    recall: t`Recall`,
  };
  const summary = (
    <>
      <b>{names[key]}</b>
      <span class="winnow-hint">{t`Tokens: ${tokens}`}</span>
    </>
  );
  return (
    <li class="winnow-card">
      <Fold id={`added:${key}`} summary={summary}>
        <LongText text={text} />
      </Fold>
    </li>
  );
}

const NextRequest = ({ plan, report, verdict, passages }: NextRequestProps): VNode => (
  <>
    <MemberChoice speaker={plan.speaker} />
    <div class="winnow-card winnow-verdict">
      <VerdictText verdict={verdict} />
      {/* The queue just below has the button for a repair. */}
      {verdict.remedy && verdict.remedy !== 'repair' && (
        <Row>
          <RemedyButton remedy={verdict.remedy} />
        </Row>
      )}
    </div>
    <Queue />
    {plan.warnings.map(
      (warning, i) => warning !== verdict.covers && <Warning key={i}>{describeWarning(warning)}</Warning>,
    )}
    <TokenBar tokens={report.tokens} />
    {!plan.rest.measured && <Hint>{t`The card and prompts are an estimate until a request has been sent.`}</Hint>}
    <h4>{t`Recall`}</h4>
    <RecallView plan={plan} passages={passages} />
    <h4>{t`Cost`}</h4>
    <CostView />
    <MessageRuns entries={plan.entries} reports={report.messages} />
    {plan.injections.length > 0 && <h4>{t`What Winnow adds, word for word`}</h4>}
    <ul class="winnow-list">
      {plan.injections.map((injected) => (
        <AddedText key={injected.key} injected={injected} />
      ))}
    </ul>
  </>
);

/** The next request: a verdict, its size, what recall adds, its cost, and what becomes of each message. */
export function RequestTab(): VNode {
  const app = useApp();
  const { session } = useWindow();
  return (
    <Tab name="request" by={shownMember(session.chat)} read={() => readRequest(app, shownSpeaker(session))}>
      {(request) => <NextRequest {...request} />}
    </Tab>
  );
}
