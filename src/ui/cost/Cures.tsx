import { useSignal } from '@preact/signals';
import type { VNode } from 'preact';
import { curesFor, noteMovedBack, type Cure } from '../../app/cost/cures';
import { Button } from '../kit/Button';
import { useLiveApp } from '../kit/live';
import { Changes } from '../setup/Changes';

/** What would make the chat's requests cheaper. A cure that is pressed gives way to a line on what it changed. */
export function Cures(): VNode {
  const app = useLiveApp();
  const changes = useSignal<Partial<Record<Cure['id'], string>>>({});
  const button = (id: Cure['id'], action: Cure['action']): VNode | undefined => {
    if (!action) return undefined;
    const press = async (): Promise<void> => {
      const change = await action.run();
      changes.value = { ...changes.value, [id]: change };
      // Some cures change SillyTavern's own settings, which raises no event.
      app.emit('data');
    };
    return <Button onPress={press}>{action.label}</Button>;
  };
  return (
    <div class="winnow-list">
      {curesFor(app.costs).map(({ id, text, code, action }) => (
        <div key={id} class="winnow-card winnow-cure" data-cure={id}>
          <p>{text}</p>
          {code && <pre>{code}</pre>}
          {button(id, action)}
        </div>
      ))}
      <Changes texts={Object.values(changes.value)} />
      <div>{button('note', noteMovedBack(app.costs.session))}</div>
    </div>
  );
}
