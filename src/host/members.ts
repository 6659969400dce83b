import { own, isRecord } from '../core/stored/repair';
import type { Company } from '../core/story/audience';
import { context, type Context } from './context';

export type Group = Context['groups'][number];

/** Undefined in a solo chat. */
export function openGroup(): Group | undefined {
  const { groups, groupId } = context();
  return groups.find(({ id }) => id === groupId);
}

/** The open group's members, and what the Presence extension adds to them. Undefined in a solo chat. */
export function company(): Company | undefined {
  const host = context();
  const group = openGroup();
  if (!group) return undefined;
  const cards = host.characters.filter(({ avatar = '' }) => group.members.includes(avatar));
  const presence = own<unknown>(host.extensionSettings, 'Presence');
  const allSeeing = own<unknown>(host.chatMetadata, 'ignore_presence');
  return {
    members: cards.map(({ avatar = '', name = '' }) => ({ avatar, name })),
    // Its settings outlive it, so they alone do not show that it runs.
    presenceRuns: 'Presence' in globalThis && isRecord(presence) && presence.enabled === true,
    allSeeing: Array.isArray(allSeeing) ? allSeeing.map(String) : [],
  };
}

export function mutedMembers(): string[] {
  const group = openGroup();
  return group?.members.filter((avatar) => group.disabled_members?.includes(avatar)) ?? [];
}
