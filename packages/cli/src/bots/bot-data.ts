import type { EventEmitter } from 'node:events';
import { DATA_TOPIC, DataOwner } from '@kinroom/core';
import { DataModel, dataOf, type Data, type TopicClient } from '@kinroom/solver-worker';
import type { BotMember } from './bot-member.ts';
import type { BotEvents } from './bot-options.ts';

type Host = EventEmitter<BotEvents> & { readonly sessionId: string; readonly members: BotMember[] };

/** A bot's side of the `data` topic. */
export class BotData {
  private readonly model: DataModel;

  constructor(bot: Host, topics: TopicClient) {
    this.model = new DataModel(
      topics,
      () => bot.sessionId,
      (owner, key, value) => {
        if (owner === DataOwner.own) return void bot.emit('ownData', key, value);
        if (bot.listenerCount('data') === 0) return;
        const member = bot.members.find(({ sessionId }) => sessionId === owner);
        // Someone who is not in the roster yet will have their data when they join.
        if (member || owner === DataOwner.room) bot.emit('data', { member, key, value });
      },
    );
    topics.follow(DATA_TOPIC, this.model);
  }

  of(owner: string): Data {
    return dataOf({ get: () => this.model, load: () => this.model }, owner);
  }

  forget({ sessionId }: BotMember): void {
    this.model.forget(sessionId);
  }
}
