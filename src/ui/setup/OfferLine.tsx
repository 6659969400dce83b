import { signal } from '@preact/signals';
import type { VNode } from 'preact';
import type { OpenChat } from '../../app/kernel/ports';
import type { LatestPlan } from '../../app/send/planFeed';
import { mayOffer, refuseOffer } from '../../app/setup/answers';
import { reasonToOffer, type OfferReason } from '../../app/setup/offer';
import type { Winnow } from '../../app/winnow';
import { t } from '../../core/i18n';
import { placeAboveSendBox } from '../../host/page';
import { Button } from '../kit/Button';
import { useLiveApp } from '../kit/live';
import { mount } from '../kit/mount';
import { Actions, Icon } from '../kit/Text';
import { showSetup } from './SetupDialog';

const offered = signal<{ chat: OpenChat; reason: OfferReason | undefined }>();

function OfferLine(): VNode | null {
  const app = useLiveApp();
  const { chat, reason } = offered.value ?? {};
  // An answer hides the line at once. The next plan, which would do so too, may be seconds away.
  if (!reason || chat !== app.chat || !mayOffer(app.requireSession(), reason.step)) return null;
  return (
    <div id="winnow_offer" class="winnow">
      <Icon name="wheat-awn" />
      <span class="winnow-indicator-text" role="status">
        {reason.text}
      </span>
      <Actions>
        <Button id="winnow_offer_open" class="winnow-primary" onPress={() => showSetup(app)}>{t`Set up…`}</Button>
        <Button
          id="winnow_offer_refuse"
          title={t`Do not offer this again for this character. The set-up stays in Winnow's drawer`}
          onPress={() => refuseOffer(app.requireSession())}
        >
          {t`No thanks`}
        </Button>
      </Actions>
    </div>
  );
}

/** Adds the line above the message box that offers the set-up. It is there only while there is a reason. */
export const mountOfferLine = (app: Winnow): void => mount(app, placeAboveSendBox(), <OfferLine />);

export async function updateOfferLine(app: Winnow, { plan, chat, isCurrent }: LatestPlan): Promise<void> {
  const reason = isCurrent() ? await reasonToOffer(app, plan) : undefined;
  if (isCurrent()) offered.value = { chat, reason };
}
