import { isAvatarFile } from '../uploads/avatar-file.ts';
import { listenForDrops } from '../uploads/dropped-files.ts';
import { takeHandOver } from '../uploads/hand-over.ts';
import { vrAdvice } from '../visit/error-messages.ts';
import type { Visit } from '../visit/visit.ts';
import { chatBox } from './chat-box.ts';
import { byId, copied, element, isTyping, setText } from './dom.ts';
import { outfitForm } from './outfit-form.ts';
import { PeopleList } from './people-list.ts';
import { screens } from './screens.ts';
import { settingsForm } from './settings-form.ts';
import { uploadForm } from './upload-form.ts';

const MICROPHONE_LABELS = {
  off: 'Talk',
  starting: 'Allow…',
  live: 'Mute',
  muted: 'Unmute',
  silenced: 'Muted',
};
const FIGURES_MS = 500;

/** All that lies over the scene outside a headset. */
export class Page {
  /** The part of the window that no menu covers. */
  clear = new DOMRect();
  private readonly visit: Visit;
  private readonly openers = [...document.querySelectorAll<HTMLElement>('#dock [aria-controls]')];
  private readonly refreshScreens: () => void;
  private readonly refreshChat: () => void;
  private readonly refreshPanel: Record<string, (() => void) | undefined>;
  private panel = '';
  private wantsOwnView = false;
  private isStale = false;

  constructor(visit: Visit, report: () => string) {
    this.visit = visit;
    const people = new PeopleList(visit);
    const forms = [uploadForm(byId('room-upload'), visit), outfitForm(byId('room-outfit'), visit)];
    this.refreshScreens = screens(visit);
    this.refreshChat = chatBox(visit);
    this.refreshPanel = {
      people: () => people.refresh(),
      outfit: () => forms.forEach((refresh) => refresh()),
      settings: settingsForm(visit),
    };
    document.body.classList.toggle('spectator', visit.link.spectator === true);
    this.listen();
    this.offerEmotes();
    this.offerFigures(report);
    this.refresh();
    visit.onChange(() => {
      if (!this.isStale) queueMicrotask(() => this.refresh());
      this.isStale = true;
    });
    this.takeFiles();
    const sizes = new ResizeObserver(() => this.measure());
    for (const cover of document.querySelectorAll('#view, #welcome, #dock, .panel')) sizes.observe(cover);
  }

  /** Whether the camera shows the visitor from outside. It also does while they dress or emote. */
  get showsSelf(): boolean {
    if (this.visit.link.spectator) return false;
    return this.wantsOwnView || this.panel === 'outfit' || this.visit.playing !== undefined;
  }

  explainNoVr(): void {
    const advice = vrAdvice();
    setText(byId('vr-advice'), advice);
    byId('no-vr').hidden = false;
    byId('no-vr').onclick = () => this.visit.say(advice);
  }

  private listen(): void {
    const { visit } = this;
    for (const opener of this.openers) {
      const id = opener.getAttribute('aria-controls')!;
      opener.onclick = () => this.open(this.panel === id ? '' : id);
    }
    for (const button of document.querySelectorAll<HTMLElement>('.close'))
      button.onclick = () => this.open('');
    byId('microphone').onclick = () => void visit.toggleMicrophone();
    byId('leave').onclick = () => visit.leave();
    byId('see-self').onclick = () => {
      this.wantsOwnView = !this.wantsOwnView;
      this.refresh();
    };
    // Arrows scroll a panel, and must not walk as well.
    for (const panel of document.querySelectorAll<HTMLElement>('.panel'))
      panel.onkeydown = (event) => {
        if (event.key.startsWith('Arrow')) event.stopPropagation();
      };
    addEventListener('keydown', (event) => this.press(event));
  }

  private takeFiles(): void {
    const { visit } = this;
    listenForDrops(isAvatarFile, (dropped) => {
      if (visit.room) this.open('outfit');
      else if (visit.failure) visit.leave();
      void visit.uploader.choose(dropped.then((files) => ({ files })));
    });
    const fromStudio = takeHandOver();
    if (fromStudio) void visit.uploader.choose(fromStudio);
  }

  private press(event: KeyboardEvent): void {
    const { code, key, repeat, ctrlKey, metaKey, altKey } = event;
    const { visit } = this;
    if (repeat || ctrlKey || metaKey || altKey) return;
    if (key === 'Escape') {
      if (this.panel) this.open('');
      else if (visit.room) void visit.emote();
      else visit.leave();
    }
    if (!visit.room || isTyping(event)) return;
    if (code === 'KeyT') {
      // The letter must not land in the field.
      event.preventDefault();
      this.open('chat');
    }
    if (visit.room.isSpectator) return;
    if (code === 'KeyM') byId('microphone').click();
    if (code === 'KeyV') byId('see-self').click();
    const emote = visit.emotes.find((_, at) => code === `Digit${at + 1}`);
    if (emote) void visit.emote(emote);
  }

  private open(panel: string): void {
    const opener = this.openers.find(({ ariaExpanded }) => ariaExpanded === 'true');
    this.panel = panel;
    this.refresh();
    (panel ? byId(panel) : opener)?.focus();
    // A phone's keyboard would cover the lines and the phrases.
    if (panel === 'chat' && matchMedia('(pointer: fine)').matches) byId('chat-text').focus();
  }

  private offerEmotes(): void {
    const buttons = this.visit.emotes.map((emote, at) => {
      const key = String(at + 1);
      const symbol = element('span', { ariaHidden: 'true' }, emote.symbol);
      const hint = element('kbd', { ariaHidden: 'true' }, key);
      const button = element('button', { ariaKeyShortcuts: key }, symbol, emote.label, hint);
      button.onclick = () => void this.visit.emote(emote);
      return button;
    });
    byId('emote-list').append(...buttons);
  }

  private offerFigures(report: () => string): void {
    const { visit } = this;
    const text = byId('figures-text');
    // Text that changes cannot be selected.
    const isSelected = (): boolean =>
      getSelection()?.type === 'Range' && getSelection()!.containsNode(text, true);
    setInterval(() => visit.showsFigures && !isSelected() && setText(text, report()), FIGURES_MS);
    byId('copy-figures').onclick = async () =>
      visit.say((await copied(report())) ? 'Copied.' : 'Select the figures and copy them.');
  }

  private refresh(): void {
    const { visit } = this;
    this.isStale = false;
    if (!visit.room) this.panel = '';
    this.refreshScreens();
    this.refreshPanel[this.panel]?.();
    for (const opener of this.openers) {
      const id = opener.getAttribute('aria-controls')!;
      opener.ariaExpanded = String(id === this.panel);
      byId(id).hidden = id !== this.panel;
    }
    this.refreshChat();
    setText(byId('status'), visit.status);
    setText(byId('notice'), visit.notice);
    const microphone = byId('microphone');
    microphone.dataset.state = visit.microphone;
    microphone.classList.toggle('speaking', visit.room?.me.speaking ?? false);
    setText(microphone.lastElementChild!, MICROPHONE_LABELS[visit.microphone]);
    byId('see-self').ariaPressed = String(this.wantsOwnView);
    byId('figures').hidden = !visit.showsFigures;
  }

  private measure(): void {
    const dockTop = byId('dock').getBoundingClientRect().top || innerHeight;
    const clear = (this.clear = new DOMRect(0, 0, innerWidth, dockTop));
    const cover = document
      .querySelector('#welcome:not([hidden]), .panel:not([hidden])')
      ?.getBoundingClientRect();
    if (!cover) return;
    if (cover.width > 0.8 * innerWidth) clear.height = cover.top;
    else if (cover.left > innerWidth - cover.right) clear.width = cover.left;
    else Object.assign(clear, { x: cover.right, width: innerWidth - cover.right });
  }
}
