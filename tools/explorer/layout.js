// Where each operator goes. Nothing here recurses, as a plan may be thousands of operators deep.

/** Above this height a parent stands over its tallest input, which keeps a long chain of joins upright. */
const TALLEST_CENTRED = 10;

/** A plan's operators as linked nodes, each with its own share of the cost. */
function growTree(plan) {
  const nodes = plan.operators.map((op) => ({ op, inputs: [], size: 1, folded: false, cost: op.total_cost ?? 0 }));
  for (const node of nodes) {
    node.parent = nodes[node.op.parent];
    node.depth = node.parent ? node.parent.depth + 1 : 0;
    node.parent?.inputs.push(node);
    if (node.parent) node.parent.cost -= node.op.total_cost ?? 0;
  }
  const total = nodes.reduce((sum, node) => sum + Math.max(node.cost, 0), 0);
  for (const node of nodes.slice().reverse()) {
    node.share = total ? Math.max(node.cost, 0) / total : 0;
    if (node.parent) node.parent.size += node.size;
  }
  return nodes;
}

/** Sets subtrees side by side, as close as their contours allow. A contour is [left, right] for each level. */
function packInputs(inputs) {
  const contour = [];
  for (const input of inputs) {
    input.offset = 0;
    for (let level = 0; level < Math.min(contour.length, input.contour.length); level++)
      input.offset = Math.max(input.offset, contour[level][1] - input.contour[level][0] + 1);
    input.contour.forEach(([left, right], level) => {
      contour[level] = [contour[level]?.[0] ?? left + input.offset, right + input.offset];
    });
    input.height = input.contour.length;
    input.contour = null;
  }
  return contour;
}

/** Gives each node that no fold hides its `column`, and returns those nodes. */
function layOut(nodes) {
  for (const node of nodes) node.shown = !node.parent || (node.parent.shown && !node.parent.folded);
  const shown = nodes.filter((node) => node.shown);

  for (const node of shown.slice().reverse()) {
    const inputs = node.folded ? [] : node.inputs;
    const contour = packInputs(inputs);
    const centre = contour.length > TALLEST_CENTRED
      ? inputs.find((input) => input.height === contour.length).offset
      : (inputs.at(-1)?.offset ?? 0) / 2;
    for (const input of inputs) input.offset -= centre;
    node.contour = [[0, 0], ...contour.map(([left, right]) => [left - centre, right - centre])];
  }
  const leftmost = shown[0].contour.reduce((least, [left]) => Math.min(least, left), 0);
  for (const node of shown) node.column = node.parent ? node.parent.column + node.offset : -leftmost;
  return shown;
}
