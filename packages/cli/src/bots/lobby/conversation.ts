import { lerp, vec3, type Vec3 } from '@kinroom/core';
import type { HandName, HandPose } from '@kinroom/solver-worker';
import type { Bot } from '../bot.ts';

/** Metres. A person this near a group is part of it. */
const EARSHOT = 2.2;
const TURN_SECONDS = [2.5, 7] as const;
const GAP_SECONDS = 0.6;
const GLANCE_SECONDS = [1, 3] as const;
const GESTURE_SECONDS = [0.5, 1.3] as const;

/** Someone who is no bot of the lobby's. */
export interface Visitor {
  eyes: Vec3;
  isSpeaking: boolean;
}

const eyesOf = (bot: Bot): Vec3 => bot.steering.body.eyes;

/** The bots of one group take turns to talk, and look at whoever does. They fall silent for a visitor who speaks. */
export class Conversation {
  private readonly bots = new Set<Bot>();
  private readonly random: () => number;
  private speaker: Bot | undefined;
  private lastSpeaker: Bot | undefined;
  private turnLeft = 0;
  private gestureLeft = 0;

  constructor(random: () => number) {
    this.random = random;
  }

  add(bot: Bot): void {
    this.bots.add(bot);
  }

  remove(bot: Bot): void {
    if (bot === this.speaker) this.endTurn();
    if (this.bots.delete(bot)) bot.lookAt();
  }

  advance(seconds: number, everyVisitor: readonly Visitor[]): void {
    const bots = [...this.bots];
    const visitors = everyVisitor.filter(({ eyes }) =>
      bots.some((bot) => vec3.flatDistance(eyesOf(bot), eyes) < EARSHOT),
    );
    const speaking = visitors.find(({ isSpeaking }) => isSpeaking);
    this.turnLeft -= seconds;
    if (speaking || bots.length < 2) {
      this.endTurn();
      const glances = (this.gestureLeft -= seconds) <= 0;
      if (glances) this.gestureLeft = lerp(...GLANCE_SECONDS, this.random());
      for (const bot of bots) {
        if (speaking) bot.lookAt(speaking.eyes);
        else if (glances)
          bot.lookAt(
            visitors.length > 0 && this.random() < 0.6 ? this.pick(visitors).eyes : this.somewhereAhead(bot),
          );
      }
      return;
    }
    if (this.turnLeft <= 0) {
      if (this.speaker) this.endTurn();
      else this.startTurn(this.pick(bots.filter((bot) => bot !== this.lastSpeaker)));
    }
    const { speaker } = this;
    if (!speaker) return;
    const listeners = bots.filter((bot) => bot !== speaker);
    for (const bot of listeners) bot.lookAt(eyesOf(speaker));
    if ((this.gestureLeft -= seconds) > 0) return;
    this.gestureLeft = lerp(...GESTURE_SECONDS, this.random());
    if (this.random() < 0.4)
      speaker.lookAt(this.pick([...listeners.map(eyesOf), ...visitors.map(({ eyes }) => eyes)]));
    for (const hand of ['leftHand', 'rightHand'] as const) speaker.setHand(hand, this.gesture(speaker, hand));
  }

  private somewhereAhead(bot: Bot): Vec3 {
    const heading = bot.steering.body.walker.heading + this.random() - 0.5;
    const way = vec3.create(-Math.sin(heading), lerp(-0.2, 0.05, this.random()), -Math.cos(heading));
    return vec3.addScaled(way, eyesOf(bot), way, 3);
  }

  private startTurn(speaker: Bot): void {
    this.speaker = this.lastSpeaker = speaker;
    this.turnLeft = lerp(...TURN_SECONDS, this.random());
    speaker.steering.body.lips.isTalking = true;
    speaker.lookAt(eyesOf(this.pick([...this.bots].filter((bot) => bot !== speaker))));
  }

  private endTurn(): void {
    const { speaker } = this;
    this.turnLeft = GAP_SECONDS;
    this.speaker = undefined;
    if (!speaker) return;
    speaker.steering.body.lips.isTalking = false;
    speaker.setHand('leftHand');
    speaker.setHand('rightHand');
  }

  /** A beat in front of the chest. A hand that holds something makes none. */
  private gesture(bot: Bot, hand: HandName): HandPose | undefined {
    const { random } = this;
    const isFull = [...bot.objects].some(({ isMine, hands }) => isMine && hands.includes(hand));
    if (isFull || random() < (hand === 'leftHand' ? 0.45 : 0.15)) return undefined;
    const outward = hand === 'leftHand' ? -1 : 1;
    const target = [
      outward * lerp(0.14, 0.3, random()),
      lerp(-0.34, -0.18, random()),
      lerp(-0.38, -0.28, random()),
    ] as const;
    return { target, space: 'body', fingers: random() < 0.6 ? 'open' : 'relaxed' };
  }

  private pick<T>(choices: readonly T[]): T {
    return choices[Math.floor(this.random() * choices.length)];
  }
}
