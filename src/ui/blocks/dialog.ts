import { acceptFindings, findBlocks, learnBlock, scopeForFindings, type Finding } from '../../app/handlers/findBlocks';
import { listPatterns } from '../../app/patterns/lists';
import type { Winnow } from '../../app/winnow';
import { ruleKey } from '../../core/contentStripping/pattern';
import { SCOPES, type Scope } from '../../core/contentStripping/scopes';
import { t } from '../../core/i18n';
import { notify } from '../../host/dialogs';
import { button, checkbox, h, hint, labelled, row, select, type Child } from '../dom';
import { messageExcerpt, paged } from '../excerpt';
import { openDialog, load } from '../dialog';

export interface FindOptions {
  /** Start from this text, as a block that the user selected, instead of searching the chat. */
  example?: string;
  findings?: Finding[];
  onAdded?: (scope: Scope) => void;
}

function card(finding: Finding, active: boolean, onChange: (chosen: boolean) => void): HTMLElement {
  return h(
    'div',
    { class: 'winnow-card winnow-finding' },
    checkbox(h('strong', {}, finding.name), !active, onChange),
    hint(
      t`Matches: ${finding.matches} · Tokens saved across the chat: about ${finding.tokens}`,
      active && ` · ${t`Already active`}`,
    ),
    paged(finding.samples.toReversed(), 2, messageExcerpt),
    h('details', {}, h('summary', {}, t`The pattern`), h('code', {}, `/${finding.pattern}/${finding.flags}`)),
  );
}

/** Finds the chat's status blocks, shows what would go, and adds the patterns that the user accepts. */
export function showFindBlocks(app: Winnow, { example, findings, onAdded }: FindOptions = {}): void {
  const results = h('div', { class: 'winnow-list', 'aria-live': 'polite' });
  const names = { global: t`Every chat`, character: t`This character or group`, chat: t`This chat only` };
  const scopes = SCOPES.filter((scope) => app.chat ?? scope === 'global');
  const scope = select(
    scopes.map((value) => [value, names[value]]),
    scopeForFindings(app),
  );

  const present = (found: Finding[]): Child[] => {
    if (found.length === 0) {
      manual.open = true;
      return [hint(t`No recurring block was found in this chat. If there is one, paste a copy of it below.`)];
    }
    const active = new Set(app.store.patterns(app.chat).map(ruleKey));
    const chosen = new Set(found.filter((finding) => !active.has(ruleKey(finding))));
    const accept = (): void => {
      const target = scope.value as Scope;
      acceptFindings(
        app,
        target,
        found.filter((finding) => chosen.has(finding)),
      );
      dialog.close();
      onAdded?.(target);
      notify('success', t`Added. Patterns in this scope: ${listPatterns(app, target).length}`);
    };
    const add = button(t`Add patterns`, () => app.attempt(accept), {
      id: 'winnow_accept_blocks',
      class: 'winnow-primary',
      disabled: chosen.size === 0,
    });
    const toggle = (finding: Finding, on: boolean): void => {
      chosen[on ? 'add' : 'delete'](finding);
      add.disabled = chosen.size === 0;
    };
    return [
      hint(
        t`Old copies of the marked text will be left out of the prompt. The model still gets the newest, and your chat does not change.`,
      ),
      row(labelled(t`Use for`, scope), add),
      ...found.map((finding) => card(finding, active.has(ruleKey(finding)), (on) => toggle(finding, on))),
    ];
  };

  const input = h('textarea', { class: 'text_pole', rows: 5, id: 'winnow_block_example' }, example);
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
  if (example !== undefined) void learn();
  else if (app.chat) void load(results, t`Reading the chat…`, async () => present(findings ?? (await findBlocks(app))));
}
