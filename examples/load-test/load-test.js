// node load-test.js [URL] [BOTS] [SECONDS]: fills a room with wandering bots, and checks that each sees the rest move.
import { Bot } from 'kinroom/bot';

const [url = 'http://127.0.0.1:2567', count = 20, seconds = 10] = process.argv.slice(2);

const joinTimes = [];
const bots = [];
while (bots.length < Number(count)) {
  const start = performance.now();
  bots.push(await Bot.join({ url, room: 'load-test', name: `Bot ${bots.length + 1}` }));
  joinTimes.push(performance.now() - start);
}

// For each bot's view of each other one: where their hand was first, until it has been seen elsewhere.
const firstSeen = new Map();
const seenMoving = new Set();
const watch = setInterval(() => {
  for (const member of bots.flatMap((bot) => bot.members)) {
    const hand = seenMoving.has(member) ? undefined : member.joints()?.rightHand.join();
    if (!hand) continue;
    if (!firstSeen.has(member)) firstSeen.set(member, hand);
    else if (firstSeen.get(member) !== hand) seenMoving.add(member);
  }
}, 250);
await Promise.all(bots.map((bot) => bot.wander({ seconds: Number(seconds) })));
clearInterval(watch);
await Promise.all(bots.map((bot) => bot.leave()));

const pairs = bots.length * (bots.length - 1);
console.log(`${bots.length} bots joined, the slowest in ${Math.round(Math.max(...joinTimes))} ms.`);
console.log(`${seenMoving.size} of ${pairs} pairs saw each other move.`);
process.exitCode = seenMoving.size < pairs ? 1 : 0;
