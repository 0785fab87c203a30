import { expect, test } from 'vitest';
import { sessionUrl } from './upgrade.ts';

test.each([
  ['http://10.0.0.5:2567', undefined, '10.0.0.5:2567'],
  ['https://example.com/rooms', undefined, 'example.com:443'],
  ['ws://example.com', undefined, 'example.com:80'],
  ['WSS://[2001:db8::1]:8443', undefined, '[2001:db8::1]:8443'],
  ['http://localhost:2567', undefined, '127.0.0.1:2567'],
  ['https://example.com', 'udp.example.com:2567', 'udp.example.com:2567'],
])('from %s, with the stated address %s, datagrams go to %s', (url, address, expected) => {
  const ticket = { path: '/secret', certificate: '', localhost: '127.0.0.1', address };
  expect(sessionUrl(url, ticket)).toBe(`https://${expected}/secret`);
});
