// The parts of the screens that only a group has.
import { useSignal, type Signal } from '@preact/signals';
import type { VNode } from 'preact';
import { limitFact } from '../../app/facts';
import { setUnseen } from '../../app/chat/members';
import type { Session } from '../../app/kernel/session';
import type { OpenChat } from '../../app/kernel/ports';
import { formatRange, type Range } from '../../core/chat/range';
import { t } from '../../core/i18n';
import { audienceOfFact } from '../../core/memory/facts';
import type { Fact } from '../../core/stored/chatState';
import { mayKnow, audienceOf, absentFrom, type Member, type Company } from '../../core/story/audience';
import { sceneAround } from '../../core/memory/compaction';
import { namesIn } from '../../core/story/unseen';
import { Checkbox, Labelled, menuItems, Select } from '../kit/Inputs';
import { Hint } from '../kit/Text';
import { useLiveApp } from '../kit/live';
import { draftOf } from '../kit/viewState';

/** The avatar of the member as whom "Next request" is shown. Empty for whoever answers next. */
export const shownMember = (chat: OpenChat): Signal<string> => draftOf(chat, 'shown member', '');

/** The same, if that member is still in the group. */
export function shownSpeaker(session: Session): string | undefined {
  const shown = shownMember(session.chat).value;
  return session.rules().company?.members.find(({ avatar }) => avatar === shown)?.avatar;
}

/** Chooses whose request is shown. `speaker` is the member whom the present plan is for. */
export function MemberChoice({ speaker }: { speaker: string | undefined }): VNode | null {
  const session = useLiveApp().requireSession();
  const { company } = session.rules();
  if (!company) return null;
  const shown = shownMember(session.chat);
  const next =
    shown.value === '' && speaker ? t`Whoever answers next (${namesIn([speaker], company)})` : t`Whoever answers next`;
  const items = [['', next] as const, ...company.members.map(({ avatar, name }) => [avatar, name] as const)];
  return (
    <Labelled label={t`Show the request of`}>
      <Select
        id="winnow_member"
        items={items}
        value={shownSpeaker(session) ?? ''}
        onChange={(avatar) => (shown.value = avatar)}
      />
    </Labelled>
  );
}

type Extent = 'messages' | 'scene' | 'before';

/** A tick for each member who did not see some messages: the chosen ones, their scene, or all before them. */
export function UnseenBoxes({ range }: { range: Range }): VNode | null {
  const session = useLiveApp().requireSession();
  const extent = useSignal<Extent>('messages');
  const { company } = session.rules();
  if (!company) return null;
  const { messages } = session.chat;
  const ranges = {
    messages: range,
    scene: sceneAround(range, messages, session.memory()),
    before: { from: 0, to: range.from - 1 },
  };
  const target = ranges[extent.value];
  const chosen = messages.slice(target.from, target.to + 1);
  const labels = {
    messages: range.from === range.to ? t`This message` : t`Messages ${formatRange(range)}`,
    scene: t`The whole scene (${formatRange(ranges.scene)})`,
    before: t`All before message ${range.from}, for one who joins here`,
  };
  const missed = (member: Member, some: Company): number =>
    chosen.filter((message) => !mayKnow(member, audienceOf(message, some))).length;
  // A mark of Presence's is changed in Presence.
  const byPresence = (member: Member): boolean =>
    chosen.every((message) => !mayKnow(member, { only: audienceOf(message, company)?.only }));
  return (
    <fieldset class="winnow-members">
      <legend>{t`Who did not see it`}</legend>
      <Select
        id="winnow_unseen_extent"
        aria-label={t`Which messages`}
        items={menuItems(labels)}
        value={extent.value}
        onChange={(value) => (extent.value = value)}
      />
      {company.members.map((member) => {
        const count = missed(member, company);
        const isAll = count > 0 && count === chosen.length;
        return (
          <Checkbox
            key={member.avatar}
            checked={isAll}
            disabled={byPresence(member)}
            onChange={(on) => setUnseen(session, member, target, on)}
          >
            {count > 0 && !isAll ? t`${member.name} (missed ${count} of ${chosen.length})` : member.name}
          </Checkbox>
        );
      })}
      <Hint>{t`They get neither these messages nor any recap, fact or passage that is made from them.`}</Hint>
    </fieldset>
  );
}

/** A tick for each member who may know a fact. */
export function FactMembers({ fact }: { fact: Fact }): VNode | null {
  const session = useLiveApp().requireSession();
  const { company } = session.rules();
  if (!company) return null;
  const { messages } = session.chat;
  const absent = absentFrom(audienceOfFact(fact, messages, company), company);
  const missedSource = absentFrom(audienceOfFact({ ...fact, audience: undefined }, messages, company), company);
  const change = (member: Member, on: boolean): Promise<unknown> => {
    const knowing = company.members.filter((each) => (each === member ? on : mayKnow(each, fact.audience)));
    return limitFact(
      session,
      fact.id,
      knowing.length < company.members.length ? knowing.map(({ avatar }) => avatar) : undefined,
    );
  };
  return (
    <details class="winnow-members">
      <summary>{absent.length > 0 ? t`Not for ${namesIn(absent, company)}` : t`For all members`}</summary>
      {company.members.map((member) => (
        <Checkbox
          key={member.avatar}
          checked={!absent.includes(member.avatar)}
          disabled={missedSource.includes(member.avatar)}
          onChange={(on) => change(member, on)}
        >
          {missedSource.includes(member.avatar) ? t`${member.name} (did not see its message)` : member.name}
        </Checkbox>
      ))}
    </details>
  );
}
