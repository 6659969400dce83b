import { useSignal, type Signal } from '@preact/signals';
import type { VNode } from 'preact';
import { useRef } from 'preact/hooks';
import { acceptFindings, scopeForFindings } from '../../app/blocks/accept';
import { findBlocks, findBlocksIn, learnBlock } from '../../app/blocks/find';
import type { Finding } from '../../app/blocks/finding';
import type { Winnow } from '../../app/winnow';
import { describeDoubt, describeKind } from '../../core/contentStripping/detect/doubts';
import { SCOPES, type Scope } from '../../core/contentStripping/scopes';
import { describeShape } from '../../core/contentStripping/shape/describe';
import { t } from '../../core/i18n';
import { notify } from '../../host/dialogs';
import { Button } from '../kit/Button';
import { openDialog } from '../kit/dialog';
import { MessageExcerpts } from '../kit/Excerpt';
import { Checkbox, Labelled, Select, TextArea } from '../kit/Inputs';
import { useAsync } from '../kit/live';
import { Loaded } from '../kit/Loaded';
import { useApp } from '../kit/mount';
import { Hint, Row, Warning } from '../kit/Text';

export interface FindOptions {
  /** Start from this text, as a block that the user selected, instead of searching the chat. */
  example?: string;
  /** Show only the blocks of this message. */
  message?: { index: number; text: string };
  /** Show these, which a command has found already. */
  findings?: Finding[];
  scope?: Scope;
  onAdded?: (scope: Scope) => void;
}

export function whatStays({ keep_latest, per_speaker }: Finding): string {
  if (keep_latest === 0) return t`No copy is sent.`;
  return per_speaker ? t`Each speaker's newest copy is still sent.` : t`The newest copy is still sent.`;
}

interface FindingCardProps {
  finding: Finding;
  ticked: boolean;
  onTick: (ticked: boolean) => void;
}

/** One block that was found, with what its pattern would remove. It shows one excerpt, so that the next is in sight. */
export function FindingCard({ finding, ticked, onTick }: FindingCardProps): VNode {
  const { name, kind, doubt, shape, coveredBy, mends, matches, tokens, samples } = finding;
  return (
    <div class="winnow-card winnow-finding" data-kind={kind}>
      <Checkbox checked={ticked} onChange={onTick}>
        <strong>{name}</strong> · {describeKind(kind)}
      </Checkbox>
      <Hint>{describeShape(shape)}</Hint>
      {doubt && !coveredBy && <Warning>{describeDoubt(doubt)}</Warning>}
      {mends && (
        <Hint>{t`The block has changed. This takes the place of your pattern, and matches old and new copies.`}</Hint>
      )}
      <Hint>
        {t`Matches: ${matches} · Tokens saved across the chat: about ${tokens}`} ·{' '}
        {coveredBy ? t`Already active` : whatStays(finding)}
      </Hint>
      <MessageExcerpts messages={samples} step={1} />
      <details>
        <summary>{t`The pattern`}</summary>
        <code>{`/${finding.pattern}/${finding.flags}`}</code>
      </details>
    </div>
  );
}

interface FindingsProps {
  found: readonly Finding[];
  scope: Signal<Scope>;
  onAdded: (scope: Scope) => void;
}

function Findings({ found, scope, onAdded }: FindingsProps): VNode {
  const app = useApp();
  const ticked = useSignal(found.filter(({ selected, coveredBy }) => selected && !coveredBy));
  const tick = (finding: Finding, on: boolean): void => {
    ticked.value = found.filter((each) => (each === finding ? on : ticked.value.includes(each)));
  };
  const accept = (): void => {
    const { level, text } = acceptFindings(app, scope.value, ticked.value);
    onAdded(scope.value);
    notify(level, text);
  };
  const names = { global: t`Every chat`, character: t`This character or group`, chat: t`This chat only` };
  const scopes = SCOPES.filter((each) => app.chat ?? each === 'global').map((each) => [each, names[each]] as const);
  // A mended pattern stays in its own list, so there is then no list to choose.
  const onlyMends = ticked.value.length > 0 && ticked.value.every(({ mends }) => mends);
  return (
    <>
      <Hint>
        {app.store.settings().content_stripping.apply_to_messages
          ? t`Old copies of the blocks that you tick will no longer be sent. Stripping the saved chat takes them out too.`
          : t`Old copies of the blocks that you tick will no longer be sent. Your chat does not change.`}
      </Hint>
      <Row>
        {!onlyMends && (
          <Labelled label={t`Use for`}>
            <Select items={scopes} value={scope.value} onChange={(chosen) => (scope.value = chosen)} />
          </Labelled>
        )}
        <Button id="winnow_accept_blocks" class="winnow-primary" disabled={ticked.value.length === 0} onPress={accept}>
          {onlyMends ? t`Mend` : t`Add patterns`}
        </Button>
      </Row>
      {found.map((finding, i) => (
        <FindingCard
          key={i}
          finding={finding}
          ticked={ticked.value.includes(finding)}
          onTick={(on) => tick(finding, on)}
        />
      ))}
    </>
  );
}

function FindBlocks({
  example,
  message,
  findings,
  scope: given,
  onAdded,
}: FindOptions & Pick<FindingsProps, 'onAdded'>): VNode {
  const app = useApp();
  const scope = useSignal(given ?? scopeForFindings(app));
  const box = useRef<HTMLTextAreaElement>(null);
  const pasted = useSignal(example ?? message?.text ?? '');
  const learnFrom = useSignal(example === undefined ? undefined : { text: example });
  const found = useAsync(async () => {
    if (learnFrom.value) return [await learnBlock(app, learnFrom.value.text)];
    return app.chat && (findings ?? (message ? findBlocksIn(app, message.index) : findBlocks(app)));
  });
  const learn = (): void => {
    const { value = '', selectionStart, selectionEnd } = box.current ?? {};
    learnFrom.value = { text: value.slice(selectionStart, selectionEnd) || value };
  };
  const nothing = message
    ? t`No block was found in this message. If it has one, select it in the text below.`
    : t`No recurring block was found in this chat. If there is one, paste a copy of it below.`;
  return (
    <>
      <div class="winnow-list" aria-live="polite">
        <Loaded from={found} progress={learnFrom.value ? t`Making a pattern…` : t`Reading the chat…`}>
          {(all) =>
            all.length === 0 ? <Hint>{nothing}</Hint> : <Findings found={all} scope={scope} onAdded={onAdded} />
          }
        </Loaded>
      </div>
      <details open={learnFrom.value !== undefined || !app.chat || found.value?.length === 0}>
        <summary>{t`Make a pattern from an example`}</summary>
        <Labelled label={t`Paste one block, or select it in this text`}>
          <TextArea
            ref={box}
            id="winnow_block_example"
            rows={5}
            value={pasted.value}
            onEdit={(text) => (pasted.value = text)}
          />
        </Labelled>
        <Button id="winnow_learn_block" onPress={learn}>{t`Make a pattern`}</Button>
      </details>
    </>
  );
}

/** Finds the chat's status blocks, shows what would be stripped, and adds the patterns that the user accepts. */
export function showFindBlocks(app: Winnow, options: FindOptions = {}): void {
  const onAdded = (scope: Scope): void => {
    dialog.close();
    options.onAdded?.(scope);
  };
  const spec = { title: t`Find status blocks`, class: 'winnow-find-blocks' };
  const dialog = openDialog(app, spec, <FindBlocks {...options} onAdded={onAdded} />);
}
