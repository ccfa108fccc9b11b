#include "executor/verify/answer.h"

#include "naucrates/partition/layout.h"

static const char *const EXCESS_ROWS = "a scalar subquery returns more than one row";

const SqlValue *live_values(Arena *arena, const MdRelation *relation, const SqlValue *by_place)
{
    SqlValue *values = arena_alloc(arena, relation->column_count * sizeof *values);

    for (uint32_t place = 0, count = 0; place < relation->column_count; place++)
        if (column_is_live(&relation->columns[place]))
            values[count++] = by_place[place];
    return values;
}

static void select_outputs(Evaluation *evaluation, Answer *answer, NaiveRows input)
{
    const BoundQuery *query = evaluation->query;

    answer->rows = naive_copy_rows(evaluation->arena, input);
    answer->size = input.most;
    for (uint32_t i = 0; i < input.count; i++) {
        NaiveRow *row = &answer->rows.items[i];

        naive_load_row(evaluation, query->root, row->values);
        row->values = naive_current_row(evaluation, query->outputs);
        if (query->command != COMMAND_SELECT || query->root->kind != LOGICAL_LIMIT ||
            !query->root->order.count) {
            row->earliest = 0;
            row->latest = UINT32_MAX;
        }
        if (row->presence == ROW_FAILING)
            answer->required_error = EXCESS_ROWS;
        for (uint32_t j = 0; j < query->outputs.count && row->presence == ROW_CERTAIN; j++)
            if (value_is_failing(row->values[j]))
                answer->required_error = EXCESS_ROWS;
    }
}

static const SqlValue *values_by_place(Arena *arena, const MdRelation *relation, const SqlValue *live)
{
    SqlValue *values = ARENA_ARRAY(arena, SqlValue, relation->column_count);

    for (uint32_t place = 0; place < relation->column_count; place++)
        values[place] =
            column_is_live(&relation->columns[place]) ? *live++ : datum_null(relation->columns[place].type);
    return values;
}

static void check_written_rows(Evaluation *evaluation, Answer *answer, const Table *table,
                               const TableRules *rules, bool plan_checks_rows)
{
    Arena *arena = evaluation->arena;
    Ordering whole = naive_whole_row(arena, evaluation->query->outputs.count);
    ScalarPool pool = { .arena = arena, .catalog = evaluation->query->pool->catalog };
    PartitionRouter *router =
        table->layout ? partition_router_new(&pool, table->relation, table->layout) : NULL;

    for (uint32_t i = 0; i < answer->rows.count; i++) {
        NaiveRow row = answer->rows.items[i];
        const SqlValue *values = values_by_place(arena, table->relation, row.values);

        if (naive_has_open_key(row.values, whole)) {
            evaluation->may_fail = true;
            continue;
        }

        bool is_valid = table_rules_accept(rules, arena, values);
        bool is_routed = !router || partition_try_route(router, arena, values);
        evaluation->may_fail |= !is_valid || !is_routed || !table_rules_fit_leaf(rules, arena, values);
        if (row.presence == ROW_CERTAIN && !is_routed)
            answer->required_error = "a new row fits no partition";
        if (row.presence == ROW_CERTAIN && !is_valid && plan_checks_rows)
            answer->required_error = "a new row violates a NOT NULL or check constraint";
    }
}

/* How often the input of an UPDATE or DELETE names one stored row. */
typedef struct Hits {
    uint32_t certain, all;
} Hits;

/* Where several input rows update one stored row, a plan may apply any one of them, or refuse. */
static const Hits *count_hits(Evaluation *evaluation, Answer *answer, NaiveRows input, const Table *table)
{
    const BoundQuery *query = evaluation->query;
    Hits *hits = ARENA_ARRAY(evaluation->arena, Hits, table->rows.count);
    uint32_t *targets = ARENA_ARRAY(evaluation->arena, uint32_t, input.count);

    for (uint32_t i = 0; i < input.count; i++) {
        naive_load_row(evaluation, query->root, input.items[i].values);
        if (datum_is_null(evaluation->current[query->target_row]))
            gpos_raise(evaluation->arena->task, ERROR_UNSUPPORTED,
                       "the target table is padded by an outer join");
        targets[i] = (uint32_t)evaluation->current[query->target_row].integer;
        hits[targets[i]].certain += input.items[i].presence == ROW_CERTAIN;
        hits[targets[i]].all++;
    }
    for (uint32_t i = 0; i < input.count && query->command == COMMAND_UPDATE; i++) {
        if (hits[targets[i]].all > 1) {
            answer->rows.items[i].presence = ROW_POSSIBLE;
            evaluation->may_fail = true;
        }
    }
    return hits;
}

static void apply_to_table(Evaluation *evaluation, Answer *answer, const Table *table, const Hits *hits)
{
    Command command = evaluation->query->command;

    if (command == COMMAND_DELETE)
        answer->rows = (NaiveRows){ 0 };
    for (uint32_t i = 0; i < table->rows.count; i++)
        if (!hits || !hits[i].certain)
            naive_add_row(evaluation->arena, &answer->rows,
                          live_values(evaluation->arena, table->relation, table->rows.items[i].values),
                          hits && hits[i].all ? ROW_POSSIBLE : ROW_CERTAIN);
    if (command == COMMAND_UPDATE)
        answer->rows.least = answer->rows.most = table->rows.count;
}

Answer naive_answer(Evaluation *evaluation, const TableRules *target, bool plan_checks_rows)
{
    const BoundQuery *query = evaluation->query;
    NaiveRows input = naive_evaluate(evaluation, query->root);
    Answer answer = { 0 };

    select_outputs(evaluation, &answer, input);
    if (!query->target) {
        for (uint32_t i = 0; i < query->outputs.count; i++)
            vector_push(evaluation->arena, &answer.names, query->columns.items[query->outputs.items[i]].name);
        return answer;
    }

    const Table *table = database_find_table(evaluation->database, query->target->mdid);
    const Hits *hits =
        query->command == COMMAND_INSERT ? NULL : count_hits(evaluation, &answer, input, table);
    if (query->command != COMMAND_DELETE)
        check_written_rows(evaluation, &answer, table, target, plan_checks_rows);
    apply_to_table(evaluation, &answer, table, hits);
    for (uint32_t place = 0; place < query->target->column_count; place++)
        if (column_is_live(&query->target->columns[place]))
            vector_push(evaluation->arena, &answer.names, query->target->columns[place].name);
    return answer;
}
