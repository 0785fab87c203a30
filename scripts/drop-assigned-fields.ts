// TypeScript needs each field declared, and a minifier keeps every declaration. One that has no value, and that the
// constructor then assigns, does nothing.
import { parseSync, Visitor, type ESTree, type Plugin } from 'vite';

const OWN_SOURCE = /\/packages\/[\w-]+\/src\/.*\.ts$/;

/** The names that a constructor assigns whatever happens, as `this.name = …`. */
function assignedBy({ value }: ESTree.MethodDefinition): string[] {
  return (value.body?.body ?? []).flatMap((statement) => {
    if (statement.type !== 'ExpressionStatement') return [];
    const { expression } = statement;
    if (expression.type !== 'AssignmentExpression' || expression.operator !== '=') return [];
    const { left } = expression;
    const isOwn = left.type === 'MemberExpression' && !left.computed && left.object.type === 'ThisExpression';
    return isOwn && left.property.type === 'Identifier' ? left.property.name : [];
  });
}

function assignedFields({ body }: ESTree.ClassBody): ESTree.Span[] {
  const assigned = body.flatMap((member) =>
    member.type === 'MethodDefinition' && member.kind === 'constructor' ? assignedBy(member) : [],
  );
  return body.filter((member) => {
    if (member.type !== 'PropertyDefinition' || member.value || member.static || member.computed)
      return false;
    return member.key.type === 'Identifier' && assigned.includes(member.key.name);
  });
}

/** It changes kinroom's own classes only, and runs once their types are gone. */
export const dropAssignedFields: Plugin = {
  name: 'drop-assigned-fields',
  transform: {
    filter: { id: OWN_SOURCE, code: 'constructor(' },
    handler(code) {
      const fields: ESTree.Span[] = [];
      new Visitor({ ClassBody: (body) => void fields.push(...assignedFields(body)) }).visit(
        parseSync('module.js', code).program,
      );
      const lastFirst = fields.sort((a, b) => b.start - a.start);
      return lastFirst.reduce((rest, { start, end }) => rest.slice(0, start) + rest.slice(end), code);
    },
  },
};
