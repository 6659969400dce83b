import { acceptFindings, scopeForFindings } from '../../app/blocks/accept';
import { findBlocks, findBlocksIn, learnBlock } from '../../app/blocks/find';
import type { Finding } from '../../app/blocks/finding';
import type { Winnow } from '../../app/winnow';
import { describeDoubt, describeKind } from '../../core/contentStripping/detect/doubts';
import { SCOPES, type Scope } from '../../core/contentStripping/scopes';
import { describeShape } from '../../core/contentStripping/shape/describe';
import { t } from '../../core/i18n';
import { notify } from '../../host/dialogs';
import { button, checkbox, h, hint, labelled, row, select, warning, type Child } from '../dom';
import { messageExcerpt, paged } from '../excerpt';
import { openDialog, load } from '../dialog';

export interface FindOptions {
  /** Start from this text, as a block that the user selected, instead of searching the chat. */
  example?: string;
  /** Show only the blocks of this message. */
  message?: { index: number; text: string };
  findings?: Finding[];
  scope?: Scope;
  onAdded?: (scope: Scope) => void;
}

const isTicked = ({ selected, coveredBy }: Finding): boolean => selected && !coveredBy;

function whatStays({ keep_latest, per_speaker }: Finding): string {
  if (keep_latest === 0) return t`No copy is sent.`;
  return per_speaker ? t`Each speaker's newest copy is still sent.` : t`The newest copy is still sent.`;
}

function card(finding: Finding, onChange: (chosen: boolean) => void): HTMLElement {
  const { name, kind, doubt, shape, coveredBy, mends, matches, tokens, samples } = finding;
  return h(
    'div',
    { class: 'winnow-card winnow-finding', 'data-kind': kind },
    checkbox(h('span', {}, h('strong', {}, name), ` · ${describeKind(kind)}`), isTicked(finding), onChange),
    hint(describeShape(shape)),
    doubt && !coveredBy && warning(describeDoubt(doubt)),
    mends && hint(t`The block has changed. This takes the place of your pattern, and matches old and new copies.`),
    hint(
      t`Matches: ${matches} · Tokens saved across the chat: about ${tokens}`,
      ` · ${coveredBy ? t`Already active` : whatStays(finding)}`,
    ),
    // One excerpt to begin with, so that the next finding is in sight.
    paged(samples.toReversed(), 1, messageExcerpt),
    h('details', {}, h('summary', {}, t`The pattern`), h('code', {}, `/${finding.pattern}/${finding.flags}`)),
  );
}

/** Finds the chat's status blocks, shows what would go, and adds the patterns that the user accepts. */
export function showFindBlocks(app: Winnow, options: FindOptions = {}): void {
  const { example, message, findings, onAdded } = options;
  const results = h('div', { class: 'winnow-list', 'aria-live': 'polite' });
  const names = { global: t`Every chat`, character: t`This character or group`, chat: t`This chat only` };
  const scopes = SCOPES.filter((scope) => app.chat ?? scope === 'global');
  const scope = select(
    scopes.map((value) => [value, names[value]]),
    options.scope ?? scopeForFindings(app),
  );

  const nothingFound = (): Child => {
    manual.open = true;
    return hint(
      message
        ? t`No block was found in this message. If it has one, select it in the text below.`
        : t`No recurring block was found in this chat. If there is one, paste a copy of it below.`,
    );
  };
  const present = (found: Finding[]): Child[] => {
    if (found.length === 0) return [nothingFound()];
    const chosen = new Set(found.filter(isTicked));
    const accept = (): void => {
      const target = scope.value as Scope;
      const { level, text } = acceptFindings(
        app,
        target,
        found.filter((finding) => chosen.has(finding)),
      );
      dialog.close();
      onAdded?.(target);
      notify(level, text);
    };
    const add = button('', () => app.attempt(accept), { id: 'winnow_accept_blocks', class: 'winnow-primary' });
    const scopeField = labelled(t`Use for`, scope);
    const drawButton = (): void => {
      // A mended pattern stays in its own list.
      const onlyMends = chosen.size > 0 && [...chosen].every(({ mends }) => mends);
      scopeField.hidden = onlyMends;
      add.disabled = chosen.size === 0;
      add.textContent = onlyMends ? t`Mend` : t`Add patterns`;
    };
    const toggle = (finding: Finding, on: boolean): void => {
      chosen[on ? 'add' : 'delete'](finding);
      drawButton();
    };
    drawButton();
    return [
      hint(
        app.store.settings().content_stripping.apply_to_messages
          ? t`Old copies of the blocks that you tick will no longer be sent. Stripping the saved chat takes them out too.`
          : t`Old copies of the blocks that you tick will no longer be sent. Your chat does not change.`,
      ),
      row(scopeField, add),
      ...found.map((finding) => card(finding, (on) => toggle(finding, on))),
    ];
  };

  const input = h('textarea', { class: 'text_pole', rows: 5, id: 'winnow_block_example' }, example ?? message?.text);
  const learn = (): Promise<void> => {
    const text = input.value.slice(input.selectionStart, input.selectionEnd) || input.value;
    return load(results, t`Making a pattern…`, async () => present([await learnBlock(app, text)]));
  };
  const manual = h(
    'details',
    { open: example !== undefined || !app.chat },
    h('summary', {}, t`Make a pattern from an example`),
    labelled(t`Paste one block, or select it in this text`, input),
    button(t`Make a pattern`, learn, { id: 'winnow_learn_block' }),
  );

  const dialog = openDialog(app, { title: t`Find status blocks`, class: 'winnow-find-blocks' }, results, manual);
  const search = (): Promise<Finding[]> => (message ? findBlocksIn(app, message.index) : findBlocks(app));
  if (example !== undefined) void learn();
  else if (app.chat) void load(results, t`Reading the chat…`, async () => present(findings ?? (await search())));
}
