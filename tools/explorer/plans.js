// The Plan view: one or two diagrams, and what is known of the selected operator.

const HOT_SPOTS = 5;
const planView = { plans: [], diagrams: [], active: null };

function inspect(node) {
  const { op } = node;
  const partitions = partitionsOf(op);
  fill(byId('inspector'), html('h2', {}, op.title), html('dl', {}, terms([
    ['Subplan', op.subplan],
    ...Object.entries(op.details),
    ['Slice', op.slice],
    ['Estimated rows', exact(op.rows)],
    ['Actual rows', exact(op.actual?.rows)],
    ['Most on a segment', exact(op.actual?.most_rows_on_a_segment)],
    ['Loops', exact(op.actual?.loops)],
    ['Bytes moved', exact(op.actual?.bytes_moved || undefined)],
    ['Partitions chosen', op.actual && partitions ? `${partitions.kept} of ${partitions.total}` : undefined],
    ['Row width', exact(op.width)],
    ['Total cost', exact(op.total_cost)],
    ['Own cost', op.total_cost === undefined ? undefined : `${exact(Math.max(node.cost, 0))} (${percent(node.share)})`],
    ['Output', op.output.join(', ')],
  ])));
}

function listHotSpots(diagram) {
  const hottest = diagram.nodes.filter((node) => node.share >= 0.005).sort((a, b) => b.share - a.share).slice(0, HOT_SPOTS);
  fill(byId('hot-spots'), hottest.map((node) => html('li', {},
    html('b', { class: 'hot-text' }, `${percent(node.share)} `), link(node.op.title, () => diagram.select(node, 'center')))));
}

function onSelect(diagram, node) {
  if (planView.active !== diagram) listHotSpots(diagram);
  planView.active = diagram;
  inspect(node);
}

function drawPlans() {
  const plans = [planView.plans[0], planView.plans[byId('beside').value]].filter(Boolean);
  planView.diagrams = plans.map((plan, index) => new Diagram(plan, index, onSelect));
  fill(byId('diagrams'), planView.diagrams.map((diagram) => diagram.element));
  for (const diagram of planView.diagrams) diagram.fit(ZOOM.legible);
  planView.diagrams[0].select(planView.diagrams[0].nodes[0]);
  findOperator(false);
}

/** Marks the matches in every diagram; with `advance`, also goes to the next one in the active diagram. */
function findOperator(advance) {
  const text = byId('find').value;
  const { active } = planView;
  const matches = planView.diagrams.map((diagram) => diagram.mark(text))[planView.diagrams.indexOf(active)];
  const next = matches.find((node) => node.op.id >= active.selected.op.id + advance) ?? matches[0];
  if (next) active.select(next, 'center');
  byId('found').textContent = next ? `${matches.indexOf(next) + 1} of ${matches.length}` : text && 'no match';
}

function showPlans(explanation) {
  planView.plans = explanation.plans;
  fill(byId('beside'), html('option', { value: '' }, 'nothing'),
    explanation.plans.map((plan, index) => index > 0 && html('option', { value: index }, plan.label)));
  byId('beside').value = explanation.plans.length > 1 ? 1 : '';
  byId('beside-field').hidden = explanation.plans.length === 1;
  byId('sql').textContent = (explanation.comment ?? '').trim().replace(/\n[ \t]{1,4}/g, '\n');
  byId('query').hidden = !byId('sql').textContent;
  drawPlans();
}

function wirePlanView() {
  const onEach = (act) => () => planView.diagrams.forEach(act);
  byId('beside').addEventListener('change', drawPlans);
  byId('zoom-in').addEventListener('click', onEach((diagram) => diagram.zoomBy(1.25)));
  byId('zoom-out').addEventListener('click', onEach((diagram) => diagram.zoomBy(0.8)));
  byId('zoom-fit').addEventListener('click', onEach((diagram) => diagram.fit()));
  byId('find').addEventListener('input', () => findOperator(false));
  byId('find').addEventListener('keydown', (event) => {
    if (event.key === 'Enter') findOperator(true);
    if (event.key === 'Escape') planView.active.canvas.focus();
  });
  document.addEventListener('keydown', (event) => {
    if (event.key !== '/' || event.target.matches('input') || byId('plan-view').hidden) return;
    event.preventDefault();
    byId('find').select();
  });
}
