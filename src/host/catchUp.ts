import { t } from '../core/i18n';
import { showDialog } from './dialogs';
import { connectionProfiles } from './model';

/** Asks before a long catch-up, with a choice of who writes it. Resolves to that Connection Profile, or undefined for no. */
export async function askCatchUp(question: string, profile: string): Promise<string | undefined> {
  const profiles = connectionProfiles();
  const menu = $('<select class="text_pole">').append(
    new Option(t`The current connection`, ''),
    ...profiles.map(({ id, name }) => new Option(name, id)),
  );
  const current = profiles.find(({ id, name }) => id === profile || name === profile)?.id ?? '';
  menu.val(current);
  const offer =
    profiles.length > 0
      ? $('<label class="winnow-field">').append($('<span>').text(t`Write recaps with`), menu)
      : $('<p class="winnow-hint">').text(
          t`A cheaper model can write recaps: save it as a Connection Profile, then choose it here.`,
        );
  const content = document.createElement('div');
  $(content).addClass('winnow').append($('<p>').text(question), offer);
  if (!(await showDialog(content, t`Start`).result)) return undefined;
  return menu.val() === current ? profile : String(menu.val());
}
