// A pub quiz. The server hands out teams, takes the first buzz, and keeps the scores.
import { Bot } from 'kinroom/bot';
import { AvatarRoom, createServer } from 'kinroom/server';
import { SEATS, TEAMS } from './pub.js';

const ANSWER_MS = 10_000;
/** The first choice is the right one. Pages get them sorted. */
const QUESTIONS = [
  ['Which planet has the shortest year?', 'Mercury', 'Mars', 'Venus'],
  ['How many sides has a dodecagon?', '12', '10', '20'],
  ['What is the capital of Australia?', 'Canberra', 'Adelaide', 'Sydney'],
  ['Which metal has the symbol Sn?', 'Tin', 'Silver', 'Sodium'],
];
const BUZZ = { sampleRate: 8000, samples: new Float32Array(3000).map((_, at) => 0.2 * Math.sin(at / 4)) };
/** The open rooms by name, for the route. */
const quizzes = new Map();

class Quiz extends AvatarRoom {
  messages = {
    buzz: (client) => {
      const team = this.dataOf(client)?.get('team');
      if (!team || this.buzzer) return;
      this.buzzer = client;
      this.setVoice(client, { reach: 'room' });
      this.host.say(BUZZ).catch(console.warn);
      this.sharedData.set('buzz', { team, by: client.sessionId });
      this.timer = this.clock.setTimeout(() => this.ask(), ANSWER_MS);
      this.host.lookAt(this.host.members.find(({ sessionId }) => sessionId === client.sessionId));
    },
    answer: (client, choice) => {
      if (client.sessionId !== this.buzzer?.sessionId) return;
      const { team } = this.sharedData.get('buzz');
      const round = this.sharedData.get('round');
      const isRight = choice === QUESTIONS[round % QUESTIONS.length][1];
      const scores = this.sharedData.get('scores');
      this.sharedData.set(
        'scores',
        { ...scores, [team]: scores[team] + (isRight ? 2 : -1) },
        { lasting: true },
      );
      if (isRight) this.host.setHand('rightHand', { gesture: 'toast', fingers: 'thumbsUp', seconds: 2 });
      this.ask(isRight ? round + 1 : round);
    },
  };

  async onCreate() {
    quizzes.set(this.metadata.room, this);
    const scores = this.sharedData.get('scores') ?? Object.fromEntries(TEAMS.map(({ name }) => [name, 0]));
    this.sharedData.set('scores', scores, { lasting: true });
    this.ask();
    for (const { id, mug } of SEATS)
      this.objects.spawn({ id: `mug-${id}`, position: mug, falls: true, bounce: 0, data: { kind: 'mug' } });
    this.objects.allow = ({ action }) => action === 'grab' || action === 'move';

    // A stool makes you one of its team, in the team's shirt. Only your team hears you, until you buzz.
    this.setDataRule(() => false);
    this.onSeatChange((client, seat) => {
      const { team } = SEATS.find(({ id }) => id === seat?.id) ?? {};
      if (!team) return;
      this.dataOf(client).set('team', team.name);
      this.setVoice(client, { group: team.name });
      this.dress(client, { parts: { top: 'tee' }, tints: { top: team.colour } }, { lock: true });
    });

    this.host = await Bot.join({ room: this, name: 'Quizmaster', voice: true });
    this.setVoice(this.host, { reach: 'room' });
    this.host.moveTo([2.4, 0, -3], { heading: -0.5 });
    this.dress(this.host.sessionId, { parts: { top: 'jacket', bottom: 'jeans' }, tints: { top: '#c9a227' } });
    this.setScale(this.host.sessionId, 1.4);
  }

  onDispose() {
    quizzes.delete(this.metadata.room);
  }

  /** Opens the buzzers. The right answer stays here, since anyone can read data. */
  ask(round = this.sharedData.get('round') ?? 0) {
    const [text, ...choices] = QUESTIONS[round % QUESTIONS.length];
    this.timer?.clear();
    if (this.buzzer) this.setVoice(this.buzzer, { group: this.dataOf(this.buzzer)?.get('team') });
    this.buzzer = undefined;
    this.sharedData.delete('buzz');
    this.sharedData.set('round', round, { lasting: true });
    this.sharedData.set('question', { text, choices: choices.sort() }, { lasting: true });
  }
}

const [port = 2567, dataDir = 'quiz-data'] = process.argv.slice(2);
const scoresOf = ({ params }) =>
  quizzes.get(params.room)?.sharedData.get('scores') ?? new Response(null, { status: 404 });
const server = createServer({ room: Quiz, dataDir, routes: { 'GET /scores/:room': scoresOf } });
console.log(`Listening at ${await server.listen(Number(port))}`);
