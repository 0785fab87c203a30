// The floor plan, which the server and the page both read.
export const TEAMS = [
  { name: 'Foxes', colour: '#d9583b', x: -1.5 },
  { name: 'Owls', colour: '#3d8fb5', x: 1.5 },
];
export const TABLE = { radius: 0.55, height: 0.72 };

/** Three stools at each table, on the side away from the host. Each has a mug. */
export const SEATS = TEAMS.flatMap((team) =>
  [-1.1, 0, 1.1].map((angle, at) => {
    const around = (metres, y) => [team.x + metres * Math.sin(angle), y, metres * Math.cos(angle)];
    const seat = { id: `${team.name}-${at}`, position: around(0.95, 0.46), heading: angle + Math.PI };
    return { ...seat, team, mug: around(0.38, TABLE.height) };
  }),
);
