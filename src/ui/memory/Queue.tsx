import type { VNode } from 'preact';
import type { Matter } from '../../app/memory/standing';
import type { Operation } from '../../app/kernel/queue';
import { t } from '../../core/i18n';
import { Button } from '../kit/Button';
import { useOperations } from '../kit/live';
import { useApp } from '../kit/mount';
import { Actions, Row, Tag, Warning } from '../kit/Text';
import { Answers, describeMatter, useMatters } from './Matters';

/** The parts of a line such as "3 / 12 · Waiting for the provider". */
export const progressOf = ({ done, total, note }: Operation): string[] =>
  [total > 1 ? `${done} / ${total}` : '', note ?? ''].filter(Boolean);

function OperationCard({ operation }: { operation: Operation }): VNode {
  const { queue } = useApp();
  const { id, type, title, status, done, total, error } = operation;
  const failed = status === 'failed';
  return (
    <div class="winnow-card winnow-operation" data-type={type} data-status={status}>
      <Row>
        <span>{title}</span>
        <Tag>{{ waiting: t`Waiting`, running: t`Running`, failed: t`Failed` }[status]}</Tag>
        <Actions>
          {failed && <Button title={t`Run it again`} onPress={() => queue.retry(id)}>{t`Retry`}</Button>}
          <Button
            title={failed ? t`Put this error away` : t`Stop it. What is finished stays`}
            onPress={() => queue.cancel(id)}
          >
            {failed ? t`Dismiss` : t`Cancel`}
          </Button>
        </Actions>
      </Row>
      {status === 'running' && (
        <Row>
          <progress aria-label={title} max={Math.max(1, total)} value={total > 1 ? done : undefined} />
          <small>{progressOf(operation).join(' · ')}</small>
        </Row>
      )}
      {error !== undefined && <Warning>{error}</Warning>}
    </div>
  );
}

function MatterCard({ matter }: { matter: Matter }): VNode {
  const failed = matter.kind === 'failure' || matter.kind === 'error';
  return (
    <div
      class={`winnow-card ${failed ? 'winnow-operation' : 'winnow-matter'}`}
      data-status={failed ? 'failed' : undefined}
    >
      <Warning>{describeMatter(matter)}</Warning>
      <Row>
        <Actions>
          <Answers matter={matter} />
        </Actions>
      </Row>
    </div>
  );
}

/** The work in progress, and what waits for the user. */
export function Queue({ id }: { id?: string }): VNode {
  const operations = useOperations();
  const matters = useMatters();
  return (
    <div id={id} class="winnow-list winnow-queue" aria-live="polite">
      {operations.map((operation) => (
        <OperationCard key={operation.id} operation={operation} />
      ))}
      {matters.map((matter) => (
        <MatterCard key={matter.text} matter={matter} />
      ))}
    </div>
  );
}
