// node load-test.js [URL] [BOTS] [SECONDS]: fills a room with wandering bots, and times how soon each has seen all
// the rest move. It fails if that takes over SECONDS.
import { setTimeout as sleep } from 'node:timers/promises';
import { Bot } from 'kinroom/bot';

const [url = 'http://127.0.0.1:2567', count = 20, seconds = 10] = process.argv.slice(2);

const bots = [];
let slowestJoin = 0;
while (bots.length < Number(count)) {
  const asked = performance.now();
  bots.push(await Bot.join({ url, room: 'load-test', name: `Bot ${bots.length + 1}` }));
  slowestJoin = Math.max(slowestJoin, performance.now() - asked);
}
console.log(`${bots.length} bots joined, the slowest in ${Math.round(slowestJoin)} ms.`);

const start = performance.now();
const elapsed = () => (performance.now() - start) / 1000;
for (const bot of bots) bot.wander().catch(console.error);

// Each bot has its own view of each member.
const pairs = bots.length * (bots.length - 1);
const firstSeen = new Map();
const seenMoving = new Set();
while (seenMoving.size < pairs && elapsed() < Number(seconds)) {
  await sleep(100);
  for (const member of bots.flatMap((bot) => bot.members)) {
    const hand = seenMoving.has(member) ? undefined : member.joints()?.rightHand.join();
    if (!hand) continue;
    if (!firstSeen.has(member)) firstSeen.set(member, hand);
    else if (firstSeen.get(member) !== hand) seenMoving.add(member);
  }
}
console.log(`${seenMoving.size} of ${pairs} pairs saw each other move within ${elapsed().toFixed(1)} s.`);
await Promise.all(bots.map((bot) => bot.leave()));
process.exitCode = seenMoving.size < pairs ? 1 : 0;
