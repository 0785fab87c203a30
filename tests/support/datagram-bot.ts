// A process with a wandering bot and a watcher. It prints their stats as lines of JSON, and leaves when stdin ends.
import { Bot } from '@kinroom/cli';

const url = process.argv[2];
const walker = await Bot.join({ url, room: 'far', name: 'walker' });
const watcher = await Bot.join({ url, room: 'far', name: 'watcher', observer: true });
void walker.wander();
const reports = setInterval(() => {
  const hips = watcher.members[0]?.joints()?.hips;
  console.log(JSON.stringify({ walker: walker.stats, watcher: watcher.stats, hips }));
}, 50);
process.stdin.resume().on('end', () => {
  clearInterval(reports);
  void Promise.all([walker.leave(), watcher.leave()]);
});
