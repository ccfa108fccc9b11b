// One plan as a diagram that can be scrolled, zoomed, folded and walked by keyboard.

const BOX = { width: 250, height: 56, across: 286, down: 82, margin: 18 };
const ZOOM = { least: 0.04, legible: 0.7, most: 2 };
/** An estimate is flagged when the actual rows are this many times more or fewer. */
const MISESTIMATE = 10;
/** Up to this many partitions are drawn one by one. */
const MOST_CELLS = 24;

const leftOf = (node) => BOX.margin + node.column * BOX.across;
const topOf = (node) => BOX.margin + node.depth * BOX.down;
const flow = (op) => op.actual?.rows ?? op.rows;
/** Far from the hues of neighbouring slices, and never the red that marks cost. */
const hueOf = (slice) => 35 + (slice * 111 + 64) % 290;

/** What says most about an operator after its name: its table, or else its first condition or key. */
function subtitle(op) {
  const subject = op.relation ?? op.index;
  return subject ? [subject, op.details.Filter ?? op.details['Index Cond']].filter(Boolean).join(' \u00b7 ')
    : Object.values(op.details)[0] ?? '';
}

function partitionsOf(op) {
  const total = op.actual?.partitions_total ?? op.partitions_total;
  return total ? { total, kept: op.actual?.partitions_chosen ?? op.partitions_kept } : null;
}

function drawPartitions(op) {
  const { total, kept } = partitionsOf(op) ?? {};
  if (!total) return null;
  const cells = Math.min(total, MOST_CELLS);
  const step = 52 / cells;
  const chosenLater = op.selectors.length && !op.actual;
  return svg('g', { class: 'partitions' },
    svg('text', { class: 'faint', x: BOX.width - 68, y: 47, 'text-anchor': 'end' }, `${chosenLater ? '\u2264' : ''}${kept}/${total}`),
    Array.from({ length: cells }, (_, i) => svg('rect', {
      class: i < Math.ceil(cells * kept / total) ? 'kept' : 'pruned',
      x: BOX.width - 64 + i * step, y: 38, width: step * 0.75, height: 10,
    })));
}

function drawRows(op, x) {
  if (op.rows === undefined) return null;
  const ratio = op.actual?.loops ? Math.max(op.actual.rows, 1) / Math.max(op.rows, 1) : 1;
  const text = op.actual ? `${compact(op.actual.rows)} of est. ${compact(op.rows)}` : compact(op.rows);
  return svg('text', { class: Math.max(ratio, 1 / ratio) >= MISESTIMATE ? 'faint alarm' : 'faint', x, y: 47 },
    `${text} ${op.rows <= 1 && !op.actual ? 'row' : 'rows'}`);
}

function drawEdge(node) {
  const [x, y] = [leftOf(node) + BOX.width / 2, topOf(node)];
  const [toX, toY] = [leftOf(node.parent) + BOX.width / 2, topOf(node.parent) + BOX.height];
  const width = 1 + 1.5 * Math.min(Math.log10(Math.max(flow(node.op) ?? 1, 1)), 10);
  const middle = (y + toY) / 2;
  return [
    svg('path', { class: node.op.subplan ? 'edge subplan' : 'edge', 'stroke-width': width.toFixed(1),
      d: `M${x},${y + 1} C${x},${middle} ${toX},${middle} ${toX},${toY - 1}` }),
    node.op.subplan && svg('text', { class: 'faint', x: x + 12, y: y - 4 }, clipped(node.op.subplan, 20)),
  ];
}

function drawSelection(selector, scan) {
  const side = Math.sign(scan.column - selector.column);
  const [x, y] = [leftOf(selector) + (side >= 0 ? BOX.width : 0), topOf(selector) + BOX.height / 2];
  const inward = side || -1;
  const [toX, toY] = [leftOf(scan) + (inward > 0 ? 0 : BOX.width), topOf(scan) + BOX.height / 2];
  return svg('g', {},
    svg('path', { class: 'selection', d: `M${x},${y} C${x + (side || 1) * 22},${y} ${toX - inward * 30},${toY} ${toX - inward * 8},${toY}` }),
    svg('path', { class: 'arrowhead', d: `M${toX},${toY} l${-inward * 9},-5 v10 z` }));
}

class Diagram {
  /** `onSelect(diagram, node)` is told of every selection. */
  constructor(plan, index, onSelect) {
    Object.assign(this, { plan, index, onSelect, nodes: growTree(plan), scale: 1 });
    this.canvas = html('div', {
      class: 'canvas', tabindex: 0, role: 'tree', 'aria-label': `Plan: ${plan.label}`,
      keydown: (event) => this.onKey(event),
      focus: () => this.onSelect(this, this.selected),
      pointermove: (event) => {
        if (event.buttons === 1 && event.pointerType === 'mouse') this.canvas.scrollBy(-event.movementX, -event.movementY);
      },
    });
    const root = this.nodes[0].op;
    const scale = plan.label === 'Recorded' ? ' by its own model' : '';
    const facts = [root.total_cost !== undefined && `cost ${exact(root.total_cost)}${scale}`, counted(this.nodes.length, 'operator'),
      counted(plan.slices - 1, 'motion'), plan.direct_dispatch && `direct dispatch on ${clipped(plan.direct_dispatch, 40)}`];
    this.element = html('figure', {},
      html('figcaption', {}, html('b', {}, plan.label), html('span', { class: 'faint' }, facts.filter(Boolean).map((fact) => ` \u00b7 ${fact}`))),
      this.canvas);
    this.selected = this.nodes[0];
    this.draw();
  }

  drawNode(node) {
    const { op } = node;
    const x = op.senders ? 18 : 10;
    const name = op.senders ? op.title : op.operator;
    node.element = svg('g', {
      id: `operator-${this.index}-${op.id}`, class: `node${op.senders ? ' motion' : ''}${node.matches ? ' match' : ''}`,
      role: 'treeitem', 'aria-level': node.depth + 1, 'aria-label': op.title, 'aria-selected': node === this.selected,
      transform: `translate(${leftOf(node)},${topOf(node)})`, style: `--hue: ${hueOf(op.slice)}`,
      click: () => this.select(node), dblclick: () => this.fold(node),
    },
    svg('title', {}, op.title),
    svg('rect', { class: 'box', width: BOX.width, height: BOX.height, rx: op.senders ? 22 : 5 }),
    svg('text', { class: 'name', x, y: 17 }, clipped(name, 29)),
    svg('text', { x, y: 32 }, clipped(subtitle(op), 34)),
    drawRows(op, x),
    drawPartitions(op),
    op.senders && svg('text', { class: 'faint', x: BOX.width - x, y: 47, 'text-anchor': 'end' }, `slice${op.slice}`),
    svg('rect', { class: 'heat', x, y: BOX.height - 5, height: 3.5, width: node.share * (BOX.width - 2 * x) }),
    node.folded && svg('text', { class: 'faint', x: BOX.width / 2, y: BOX.height + 14, 'text-anchor': 'middle' }, `${node.size - 1} more`));
    if (node.inputs.length) node.element.setAttribute('aria-expanded', !node.folded);
    return node.element;
  }

  draw() {
    this.shown = layOut(this.nodes);
    this.width = this.shown.reduce((most, node) => Math.max(most, leftOf(node)), 0) + BOX.width + BOX.margin;
    this.height = this.shown.reduce((most, node) => Math.max(most, topOf(node)), 0) + BOX.height + BOX.margin;
    this.picture = svg('svg', { viewBox: `0 0 ${this.width} ${this.height}`, role: 'none' },
      this.shown.slice(1).map(drawEdge),
      this.shown.map((node) => this.drawNode(node)),
      this.shown.map((scan) => scan.op.selectors.map((id) => this.nodes[id].shown && drawSelection(this.nodes[id], scan))));
    this.zoomTo(this.scale);
    fill(this.canvas, this.picture);
  }

  zoomTo(scale) {
    this.scale = Math.min(Math.max(scale, ZOOM.least), ZOOM.most);
    this.picture.setAttribute('width', this.width * this.scale);
    this.picture.setAttribute('height', this.height * this.scale);
  }

  zoomBy(factor) {
    this.zoomTo(this.scale * factor);
    this.reveal('center');
  }

  fit(least = ZOOM.least) {
    const fitting = Math.min((this.canvas.clientWidth - 2) / this.width, (this.canvas.clientHeight - 2) / this.height, 1);
    this.zoomTo(Math.max(fitting, least));
    this.reveal('center');
  }

  reveal(place) {
    this.selected.element.scrollIntoView({ block: place, inline: place });
  }

  select(node, place = 'nearest') {
    if (!node.shown) {
      for (let above = node.parent; above; above = above.parent) above.folded = false;
      this.draw();
    }
    this.selected.element.setAttribute('aria-selected', false);
    this.selected = node;
    node.element.setAttribute('aria-selected', true);
    this.canvas.setAttribute('aria-activedescendant', node.element.id);
    this.reveal(place);
    this.onSelect(this, node);
  }

  fold(node) {
    node.folded = !node.folded && node.inputs.length > 0;
    this.draw();
    this.select(node);
  }

  /** Marks the operators that mention the text, and returns them. */
  mark(text) {
    const needle = text.toLowerCase();
    for (const node of this.nodes) {
      node.matches = needle !== '' && [node.op.title, ...Object.values(node.op.details)].some((line) => line.toLowerCase().includes(needle));
      node.element?.classList.toggle('match', node.matches);
    }
    return this.nodes.filter((node) => node.matches);
  }

  neighbour(step) {
    const level = this.shown.filter((node) => node.depth === this.selected.depth);
    return level[level.indexOf(this.selected) + step];
  }

  onKey(event) {
    const go = (node) => node && this.select(node);
    const action = {
      ArrowUp: () => go(this.selected.parent),
      ArrowDown: () => go(this.selected.inputs[0]),
      ArrowLeft: () => go(this.neighbour(-1)),
      ArrowRight: () => go(this.neighbour(1)),
      Home: () => go(this.nodes[0]),
      End: () => go(this.shown.at(-1)),
      Enter: () => this.fold(this.selected),
      '+': () => this.zoomBy(1.25),
      '=': () => this.zoomBy(1.25),
      '-': () => this.zoomBy(0.8),
      0: () => this.fit(),
    }[event.key];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  }
}
