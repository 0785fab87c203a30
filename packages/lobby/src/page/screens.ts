import { invitationAdvice, linkTo, privateRoomLink } from '../visit/page-url.ts';
import type { Failure } from '../visit/error-messages.ts';
import { isolated, type Phase, type Visit } from '../visit/visit.ts';
import { byId, copied, setText } from './dom.ts';
import { offerInvitation } from './moderator-dialogs.ts';
import { outfitForm } from './outfit-form.ts';
import { uploadForm } from './upload-form.ts';

/** Shows the screen of a phase, and takes the focus there. */
function showPhase(phase: Phase): void {
  const before = document.body.dataset.phase;
  if (before === phase) return;
  document.body.dataset.phase = phase;
  const isIn = phase === 'present' || phase === 'reconnecting';
  const wasIn = !byId('hud').hidden;
  byId('welcome').hidden = phase !== 'welcome';
  byId('state').hidden = phase !== 'connecting' && phase !== 'stopped';
  byId('hud').hidden = !isIn;
  byId('reconnecting').hidden = phase !== 'reconnecting';
  if (before && !(isIn && wasIn)) byId(isIn ? 'hud' : phase === 'welcome' ? 'join' : 'state').focus();
}

function showState({
  title,
  advice,
  detail = '',
  quote,
  canRetry,
  retryLabel = 'Try again',
  canGoElsewhere,
}: Failure): void {
  setText(byId('state-title'), title);
  setText(byId('state-advice'), advice);
  setText(byId('state-detail'), detail);
  setText(byId('state-quote'), quote ? `Reason: ${isolated(quote)}` : '');
  setText(byId('retry'), retryLabel);
  byId('retry').hidden = !canRetry;
  byId('elsewhere').hidden = !canGoElsewhere;
}

/** Shows a failure that keeps the page from starting at all. */
export function showFailure(failure: Failure): void {
  showState(failure);
  byId('back').hidden = true;
  showPhase('stopped');
}

async function invite(visit: Visit): Promise<void> {
  if (visit.inviter) return offerInvitation(visit.inviter, visit.link.room);
  const url = linkTo(visit.link.room);
  if (matchMedia('(pointer: coarse)').matches && 'share' in navigator) {
    const failure = await navigator
      .share({ title: 'Meet me in kinroom', url })
      .catch((error: Error) => error);
    if (!failure || failure.name === 'AbortError') return;
  }
  const advice = invitationAdvice();
  if (await copied(url)) visit.say(`Link copied. ${advice}`);
  else prompt(`Copy this link. ${advice}`, url);
}

/** The welcome screen, and the card for connecting and for failures. Returns a function that updates them. */
export function screens(visit: Visit): () => void {
  const { link } = visit;
  const name = byId<HTMLInputElement>('name');
  const refreshOutfit = outfitForm(byId('welcome-outfit'), visit);
  const refreshUpload = uploadForm(byId('welcome-upload'), visit);
  const each = (selector: string): HTMLElement[] => [...document.querySelectorAll<HTMLElement>(selector)];
  document.title = `${isolated(link.room)} · kinroom`;
  for (const label of each('.room-name')) label.textContent = link.room;
  for (const button of each('.invite')) button.onclick = () => void invite(visit);
  for (const button of each('.new-room')) button.onclick = () => location.assign(privateRoomLink());
  name.oninput = () => visit.rename(name.value);
  if (link.spectator) setText(byId('join'), 'Watch the room');
  byId('welcome').onsubmit = (event) => {
    event.preventDefault();
    void visit.join();
  };
  byId('shuffle').onclick = () => void visit.shuffleOutfit();
  byId('retry').onclick = () => void visit.join();
  byId('back').onclick = () => visit.leave();
  byId('drop-avatar').onclick = () => void visit.wear({ avatar: null });

  return () => {
    const { phase, failure } = visit;
    const advice = `Joining “${isolated(link.room)}”. This takes a few seconds.`;
    showState(failure ?? { title: 'Connecting…', advice, canRetry: false });
    for (const button of each('.invite')) button.hidden = !visit.takesPlainLinks && !visit.inviter;
    for (const part of each('#welcome .new-room, .room-settings')) part.hidden = !visit.takesPlainLinks;
    if (!visit.takesPlainLinks) byId('elsewhere').hidden = true;
    setText(byId('back'), failure ? 'Back' : 'Cancel');
    showPhase(phase);
    byId('link-avatar').hidden = !link.avatar;
    if (phase !== 'welcome') return;
    if (name.value !== visit.name) name.value = visit.name;
    name.readOnly = link.tokenName !== undefined;
    setText(
      byId('name-note'),
      name.readOnly ? 'Your link sets your name, so it cannot be changed here.' : '',
    );
    refreshUpload();
    refreshOutfit();
  };
}
