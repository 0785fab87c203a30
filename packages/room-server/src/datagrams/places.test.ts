import { expect, test } from 'vitest';
import { Places } from './places.ts';

/** Clients connect as soon as they are invited, and ask again when they lose their place. */
function createPlaces(limit) {
  const invited = [];
  const places = new Places(limit, (client) => invited.push(client));
  const clients = [];
  function settle() {
    for (const client of invited.splice(0)) {
      if (client.isBlocked) continue;
      client.isHolder = places.take(client, client.network, { end: () => (client.isHolder = false) });
    }
  }
  return {
    places,
    join: (name, fields) => {
      const client = { name, identity: name, network: name, isConnected: true, lateAcks: 0, ...fields };
      clients.push(client);
      places.request(client);
      settle();
      return client;
    },
    pass: (seconds, each = () => {}) => {
      for (let second = 0; second < seconds; second++) {
        each();
        places.review();
        settle();
      }
    },
    holders: () => clients.filter((client) => client.isHolder).map((client) => client.name),
  };
}

test('a place that is given up goes to whoever has waited longest', () => {
  const { places, join, pass, holders } = createPlaces(2);
  const [ann] = ['ann', 'bea', 'cai', 'dan'].map((name) => join(name));
  pass(5);
  expect([holders(), places.waitingCount]).toEqual([['ann', 'bea'], 2]);
  ann.isConnected = false;
  pass(1);
  expect([holders(), places.waitingCount]).toEqual([['bea', 'cai'], 1]);
});

test('a lossy link takes the place of a clean one, but not for one stall, and not from another lossy one', () => {
  const { join, pass, holders } = createPlaces(2);
  const ann = join('ann', { loss: 0.02 });
  join('bea', { loss: 0 });
  const [cai, dan] = [join('cai'), join('dan')];
  cai.lateAcks += 9;
  pass(60);
  expect(holders()).toEqual(['ann', 'bea']);
  pass(3, () => dan.lateAcks++);
  expect(holders()).toEqual(['ann', 'dan']);
  dan.loss = 0.1;
  pass(60, () => cai.lateAcks++);
  expect(holders()).toEqual(['ann', 'dan']);
  ann.loss = 0;
  pass(120, () => cai.lateAcks++);
  expect(holders()).toEqual(['cai', 'dan']);
});

test.each(['network', 'identity'])('one %s gets half of the places, however lossy it seems', (field) => {
  const { places, join, pass, holders } = createPlaces(4);
  const crowd = ['a', 'b', 'c', 'd'].map((name) => join(name, { [field]: 'one', loss: 0.5 }));
  join('ann');
  pass(10, () => crowd.forEach((client) => client.isHolder || places.request(client)));
  expect(holders()).toEqual(['a', 'b', 'ann']);
});

test('clients whose UDP is blocked keep no place from others', () => {
  const { join, holders } = createPlaces(1);
  join('ann', { isBlocked: true });
  join('bea');
  expect(holders()).toEqual(['bea']);
});
