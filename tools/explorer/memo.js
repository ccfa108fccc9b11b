// The Memo and Rules views: every group, what it was asked for, who won, and what each loser cost.

const memoView = { search: null, chosen: new Map() };

/** For each group in the plan, the goals of it that the plan uses, from the root down. */
function chosenGoals(search) {
  const chosen = new Map();
  for (const pending = search.groups.length ? [search.root] : []; pending.length;) {
    const [group, goal] = pending.pop();
    const winner = search.groups[group].goals[goal].candidates.find((candidate) => candidate.won);
    chosen.set(group, [...chosen.get(group) ?? [], goal]);
    for (const input of winner?.inputs.slice().reverse() ?? []) pending.push(input);
  }
  return chosen;
}

function candidateRow(candidate, winner) {
  const excess = winner && candidate.cost > winner.cost ? `${(candidate.cost - winner.cost).toPrecision(3)} dearer` : 'no cheaper';
  return html('tr', { class: candidate.won ? 'winner' : 'loser' },
    html('td', {}, candidate.name),
    html('td', {}, exact(candidate.cost)),
    html('td', {}, candidate.won ? 'won' : candidate.verdict ?? (winner ? excess : 'lost')),
    html('td', {}, candidate.inputs.map(([group, goal]) => html('div', {},
      link(`${group}.${goal}`, () => goToGoal(group, goal)), memoView.search.groups[group].goals[goal].requirement))));
}

function goalSection(groupId, goal, goalId) {
  const ranked = goal.candidates.slice().sort((a, b) => b.won - a.won || (a.cost ?? Infinity) - (b.cost ?? Infinity));
  const winner = ranked.find((candidate) => candidate.won);
  return html('section', {},
    html('h3', { id: `goal-${goalId}`, tabindex: -1 }, `Goal ${groupId}.${goalId}: ${goal.requirement}`,
      memoView.chosen.get(groupId)?.includes(goalId) && html('span', { class: 'selector-text' }, ' \u00b7 in the plan')),
    html('table', {},
      html('tr', {}, ['Candidate', 'Cost', 'Outcome', 'Inputs'].map((title) => html('th', { scope: 'col' }, title))),
      ranked.map((candidate) => candidateRow(candidate, winner))));
}

function showGroup(id) {
  const group = memoView.search.groups[id];
  fill(byId('group'), group && [
    html('h2', {}, `Group ${id}`, html('span', { class: 'faint' }, ` \u00b7 ${counted(Math.round(group.rows), 'row')}`)),
    html('pre', {}, group.expressions.join('\n')),
    group.goals.map((goal, goalId) => goalSection(id, goal, goalId)),
  ]);
}

function listGroups() {
  const { groups } = memoView.search;
  const needle = byId('find-group').value.toLowerCase();
  const ids = byId('only-winners').checked ? [...memoView.chosen.keys()] : [...groups.keys()];
  const labelled = ids.map((id) => [id, `${id}: ${groups[id].expressions[0] ?? ''}`]).filter(([, label]) => label.toLowerCase().includes(needle));
  fill(byId('groups'), labelled.map(([value, label]) => html('option', { value }, clipped(label, 120))));
  byId('groups').selectedIndex = 0;
  showGroup(labelled[0]?.[0]);
}

function goToGoal(group, goal) {
  byId('find-group').value = '';
  byId('only-winners').checked &&= memoView.chosen.has(group);
  listGroups();
  byId('groups').value = group;
  showGroup(group);
  byId(`goal-${goal}`).focus();
}

/** A run of firings of one rule that show no trees is one item. */
function traceItems(trace) {
  const runs = [];
  for (const step of trace) {
    const last = runs.at(-1);
    if (last?.rule === step.rule && !step.before && !step.after) last.count++;
    else runs.push({ ...step, count: 1 });
  }
  return runs.map(({ rule, before, after, count }) => {
    const title = count > 1 ? `${rule} (${exact(count)} times)` : rule;
    return html('li', {}, before || after
      ? html('details', {}, html('summary', {}, title),
        html('div', { class: 'change' }, html('pre', { 'aria-label': 'Before' }, before), html('pre', { 'aria-label': 'After' }, after)))
      : title);
  });
}

function showSearch(search) {
  Object.assign(memoView, { search, chosen: chosenGoals(search) });
  listGroups();
  fill(byId('counters'), terms(Object.entries(search.counters).map(([name, count]) => [name, exact(count)])));
  fill(byId('trace'), traceItems(search.trace));
}

function wireMemoView() {
  byId('groups').addEventListener('change', () => showGroup(Number(byId('groups').value)));
  byId('find-group').addEventListener('input', listGroups);
  byId('only-winners').addEventListener('change', listGroups);
}
