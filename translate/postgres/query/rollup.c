/* ROLLUP and CUBE from subtotals. Only the set of all keys reads the input; each other set reads the smallest
 * one that contains it.
 *
 *     avg(x) ... GROUP BY ROLLUP (a, b)
 *  => ab = sum(x) s, count(x) n GROUP BY a, b;  a = sum(s), sum(n) FROM ab GROUP BY a;  and so on
 *
 * That needs aggregates whose subtotals add up exactly, which rules out DISTINCT and floating point. */
#include "translate/postgres/query/grouping.h"

#include <access/transam.h>
#include <parser/parse_coerce.h>
#include <utils/fmgroids.h>

/* The subtotals of one set, as a CTE. */
typedef struct Stage {
    const List *set;
    int id;
    List *columns; /* the set's keys, and then the subtotals */
} Stage;

static bool is_extreme(const Aggref *call)
{
    const char *name = get_func_name(call->aggfnoid);

    return call->aggfnoid < FirstNormalObjectId && (strcmp(name, "min") == 0 || strcmp(name, "max") == 0);
}

static Aggref *call_instead(const Aggref *call, Oid function)
{
    Aggref *other = copyObject((Aggref *)call);

    other->aggfnoid = function;
    other->aggtype = get_func_rettype(function);
    return other;
}

/* The calls whose results can be aggregated again to give this one's: one, a sum and a count, or none. */
static List *list_subtotals(Aggref *call)
{
    static const struct {
        Oid sum, average;
    } exact[] = { { F_SUM_INT2, F_AVG_INT2 },
                  { F_SUM_INT4, F_AVG_INT4 },
                  { F_SUM_INT8, F_AVG_INT8 },
                  { F_SUM_NUMERIC, F_AVG_NUMERIC } };

    if (call->aggdistinct || call->aggorder)
        return NIL;
    for (size_t i = 0; i < COUNT_OF(exact); i++) {
        if (call->aggfnoid == exact[i].sum)
            return list_make1(call);
        if (call->aggfnoid == exact[i].average && !contain_volatile_functions((Node *)call))
            return list_make2(call_instead(call, exact[i].sum), call_instead(call, F_COUNT_ANY));
    }
    return call->aggfnoid == F_COUNT_ || call->aggfnoid == F_COUNT_ANY || is_extreme(call) ? list_make1(call)
                                                                                           : NIL;
}

static Aggref *add_up(const Aggref *original, const Column *subtotal)
{
    if (is_extreme(original))
        return aggregate_make(original->aggfnoid, original->aggtype, column_as_expression(subtotal));
    return aggregate_make(subtotal->type == INT8OID ? F_SUM_INT8 : F_SUM_NUMERIC, NUMERICOID,
                          column_as_expression(subtotal));
}

static Node *read_as(const Column *column, Oid type)
{
    return coerce_to_target_type(NULL, column_as_expression(column), column->type, type, -1,
                                 COERCION_EXPLICIT, COERCE_EXPLICIT_CAST, -1);
}

/* Takes the call's subtotals off the front of the list. */
static Node *finish_call(Aggref *call, List **subtotals)
{
    int count = list_length(list_subtotals(call));
    List *taken = *subtotals;
    Node *value = read_as(linitial(taken), call->aggtype);

    *subtotals = list_copy_tail(taken, count);
    if (count == 2)
        return (Node *)makeFuncExpr(F_NUMERIC_DIV, NUMERICOID,
                                    list_make2(value, read_as(lsecond(taken), NUMERICOID)), InvalidOid,
                                    InvalidOid, COERCE_EXPLICIT_CALL);
    if (call->aggfnoid != F_COUNT_ && call->aggfnoid != F_COUNT_ANY)
        return value;

    CoalesceExpr *or_zero = makeNode(CoalesceExpr); /* the sum of no counts is NULL */
    or_zero->coalescetype = INT8OID;
    or_zero->args = list_make2(value, make_bigint(0));
    return (Node *)or_zero;
}

static Stage *stage_new(Level *level, const List *set, List *keys, List *calls, const DxlNode *input)
{
    DxlNode *aggregates = dxl_new(level->arena, DXL_ProjList);
    Stage *stage = PALLOC_NEW(Stage);

    *stage = (Stage){ set, cte_new_id(level->unit), list_copy(keys) };
    FOR_EACH (Aggref, call, calls) {
        stage->columns = lappend(stage->columns,
                                 column_make_for(level->unit, get_func_name(call->aggfnoid), (Node *)call));
        column_define(level->unit, aggregates, llast(stage->columns), aggregate_to_dxl(level, call));
    }
    cte_produce(level->unit, stage->id,
                (Rows){ rows_group(level->arena, keys, aggregates, input), stage->columns });
    return stage;
}

static Rows stage_read(Level *level, const Stage *stage)
{
    List *columns = NIL;

    FOR_EACH (Column, column, stage->columns)
        columns = lappend(columns, column_make_like(level->unit, column));
    return (Rows){ cte_consume(level->arena, stage->id, columns), columns };
}

static Stage *stage_from(Level *level, const Grouping *grouping, const Stage *parent, const List *set,
                         List *subtotals)
{
    Rows rows = stage_read(level, parent);
    List *keys = NIL, *calls = NIL;
    int place = 0;

    FOR_EACH (Key, key, grouping->keys) {
        if (key_is_in(key, set))
            keys = lappend(keys, list_nth(rows.columns, place));
        place += key_is_in(key, parent->set);
    }
    FOR_EACH (Aggref, original, subtotals)
        calls = lappend(calls, add_up(original, list_nth(rows.columns, place++)));
    return stage_new(level, set, keys, calls, rows.node);
}

static Rows stage_finish(Level *level, const Grouping *grouping, const Stage *stage)
{
    Rows rows = stage_read(level, stage);
    Projection results = { 0 };
    List *rest = rows.columns, *values = NIL, *columns = NIL;

    FOR_EACH (Key, key, grouping->keys) {
        const Column *output = key->output;
        bool is_present = key_is_in(key, stage->set);

        values = lappend(values,
                         is_present ? column_as_expression(linitial(rest))
                                    : (Node *)makeNullConst(output->type, output->typmod, output->collation));
        rest = list_copy_tail(rest, is_present);
    }
    FOR_EACH (Call, call, grouping->calls)
        values =
            lappend(values, IsA(call->call, Aggref) ? finish_call((Aggref *)call->call, &rest)
                                                    : grouping_mask((GroupingFunc *)call->call, stage->set));
    FOR_EACH (Node, value, values)
        columns = lappend(columns, projection_add(level, &results, value, NULL));
    return (Rows){ projection_apply(level->arena, &results, rows.node), columns };
}

static bool contains(const List *set, const List *subset)
{
    return !list_difference_int(subset, set);
}

/* The sets come in rising order of size. */
DxlNode *rollup_to_dxl(Level *level, const Grouping *grouping, List *sets)
{
    List *keys = NIL, *subtotals = NIL;

    FOR_EACH (Key, key, grouping->keys) {
        if (!key->reference || !key_is_in(key, llast(sets)) || list_member_ptr(keys, key->input))
            return NULL;
        keys = lappend(keys, key->input);
    }
    FOR_EACH (Call, call, grouping->calls) {
        if (IsA(call->call, Aggref) && !list_subtotals((Aggref *)call->call))
            return NULL;
        if (IsA(call->call, Aggref))
            subtotals = list_concat(subtotals, list_subtotals((Aggref *)call->call));
    }

    List *stages =
        list_make1(stage_new(level, llast(sets), keys, subtotals, grouping->input)); /* newest first */
    Rows *inputs = PALLOC_ARRAY(Rows, list_length(sets));
    for (int i = list_length(sets); i-- > 0;) {
        const List *set = list_nth(sets, i);
        int nearest = 0;

        while (!contains(((Stage *)list_nth(stages, nearest))->set, set))
            nearest++;

        Stage *stage = list_nth(stages, nearest);
        if (!contains(set, stage->set))
            stages = lcons(stage = stage_from(level, grouping, stage, set, subtotals), stages);
        inputs[list_length(sets) - 1 - i] = stage_finish(level, grouping, stage);
    }

    DxlNode *node =
        rows_combine(level->unit, DXL_UnionAll, grouping_list_outputs(grouping), inputs, list_length(sets));
    FOR_EACH (Stage, stage, stages)
        node = cte_anchor(level->arena, stage->id, node);
    return node;
}
