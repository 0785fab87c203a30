// The SDK is built on super-three. A project of its own would install that as `"three": "npm:super-three@0.181.0"`.
export default { resolve: { alias: { three: 'super-three' } } };
