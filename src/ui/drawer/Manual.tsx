import { useSignal } from '@preact/signals';
import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { t } from '../../core/i18n';
import { FIRST_PAGE, isManualPage, manualPage } from '../../host/manual';
import { Button } from '../kit/Button';
import { openDialog } from '../kit/dialog';
import { useAsync } from '../kit/live';
import { Loaded } from '../kit/Loaded';
import { useApp } from '../kit/mount';
import { Row } from '../kit/Text';

/** Puts one page, which SillyTavern's libraries have rendered and sanitised, on screen and scrolls to its top. */
function ManualPage({ content }: { content: HTMLElement }): VNode {
  const holder = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    holder.current?.replaceChildren(content);
    holder.current?.focus({ preventScroll: true });
    holder.current?.closest('.winnow-manual')?.scrollIntoView();
  }, [content]);
  return <div ref={holder} tabIndex={-1} />;
}

function Manual(): VNode {
  const address = useSignal(FIRST_PAGE);
  const page = useAsync(() => manualPage(address.value));
  const followLink = (event: MouseEvent): void => {
    const link = event.target instanceof Element ? event.target.closest('a') : null;
    if (!link || !isManualPage(new URL(link.href))) return;
    event.preventDefault();
    address.value = new URL(link.href);
  };
  return (
    <div onClick={followLink}>
      {address.value.pathname !== FIRST_PAGE.pathname && (
        <Row>
          <Button onPress={() => (address.value = FIRST_PAGE)}>{t`Back to the start`}</Button>
        </Row>
      )}
      <Loaded from={page} progress={t`Winnow's manual`}>
        {(content) => <ManualPage content={content} />}
      </Loaded>
    </div>
  );
}

/** Opens the manual in a dialog, because a browser would show its Markdown raw, or download it. */
export function ManualLink(): VNode {
  const app = useApp();
  const open = (event: MouseEvent): void => {
    event.preventDefault();
    openDialog(app, { title: t`Winnow's manual`, class: 'winnow-manual' }, <Manual />);
  };
  return (
    <a id="winnow_manual" href={FIRST_PAGE.href} title={t`What the words mean, and how each part works`} onClick={open}>
      {t`Read the manual`}
    </a>
  );
}
