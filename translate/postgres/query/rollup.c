/* ROLLUP and CUBE from subtotals. Only the set of all keys reads the input; each other set reads the smallest
 * one that contains it.
 *
 *     avg(x) ... GROUP BY CUBE (a, b)
 *  => ab = sum(x) s, count(x) n GROUP BY a, b;  a = sum(s), sum(n) FROM ab GROUP BY a;  and so on
 *
 * Where each set contains the next, as in ROLLUP, one LogicalRollup over ab computes them all.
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

/* Adds the calls to a list of aggregates, and returns their columns. */
static List *define_calls(Level *level, DxlNode *list, List *calls)
{
    List *columns = NIL;

    FOR_EACH (Aggref, call, calls) {
        columns = lappend(columns, column_make_for(level->unit, get_func_name(call->aggfnoid), (Node *)call));
        column_define(level->unit, list, llast(columns), aggregate_to_dxl(level, call));
    }
    return columns;
}

static Rows group_by(Level *level, List *keys, List *calls, const DxlNode *input)
{
    DxlNode *aggregates = dxl_new(level->arena, DXL_ProjList);
    List *results = define_calls(level, aggregates, calls);

    return (Rows){ rows_group(level->arena, keys, aggregates, input), list_concat_copy(keys, results) };
}

/* The calls that add up the subtotals in these columns. */
static List *list_totals(List *subtotals, List *columns)
{
    List *calls = NIL;

    FOR_EACH (Aggref, original, subtotals)
        calls = lappend(calls, add_up(original, list_nth(columns, PLACE_OF(original))));
    return calls;
}

static Stage *stage_new(Level *level, const List *set, Rows rows)
{
    Stage *stage = PALLOC_NEW(Stage);

    *stage = (Stage){ set, cte_new_id(level->unit), rows.columns };
    cte_produce(level->unit, stage->id, rows);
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
    List *keys = NIL;
    int place = 0;

    FOR_EACH (Key, key, grouping->keys) {
        if (key_is_in(key, set))
            keys = lappend(keys, list_nth(rows.columns, place));
        place += key_is_in(key, parent->set);
    }
    return stage_new(
        level, set,
        group_by(level, keys, list_totals(subtotals, list_copy_tail(rows.columns, place)), rows.node));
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

static DxlNode *cascade(Level *level, const Grouping *grouping, List *sets, Rows finest, List *subtotals)
{
    List *stages = list_make1(stage_new(level, llast(sets), finest)); /* newest first */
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

static const Key *find_key(const Grouping *grouping, int reference)
{
    FOR_EACH (Key, key, grouping->keys)
        if (key->reference == (Index)reference)
            return key;
    pg_unreachable();
}

/* The keys in an order in which each set is a prefix; NIL if there is none, or it cannot be sorted by. */
static List *chain_keys(const Grouping *grouping, List *sets)
{
    List *references = NIL, *keys = NIL;

    FOR_EACH (List, set, sets) {
        if (!contains(set, references) || (PLACE_OF(set) && contains(references, set)))
            return NIL;
        references = list_concat_unique_int(references, set);
    }
    for (int i = 0; i < list_length(references); i++) {
        Column *key = find_key(grouping, list_nth_int(references, i))->input;

        if (!lookup_type_cache(key->type, TYPECACHE_LT_OPR)->lt_opr)
            return NIL;
        keys = lappend(keys, key);
    }
    return keys;
}

/* GROUPING() over the keys' columns. */
static DxlNode *mask_to_dxl(Level *level, const Grouping *grouping, const GroupingFunc *call)
{
    GroupingFunc *copy = makeNode(GroupingFunc);

    for (int i = 0; i < list_length(call->refs); i++)
        copy->args =
            lappend(copy->args, column_as_expression(find_key(grouping, list_nth_int(call->refs, i))->input));
    copy->location = -1;

    DxlNode *mask = expression_opaque(level, (Node *)copy);
    dxl_set_flag(level->arena, mask, ATTR_GroupingMask, true);
    return mask;
}

static DxlNode *roll_up(Level *level, const Grouping *grouping, List *sets, List *keys, Rows finest,
                        List *subtotals)
{
    DxlNode *items = dxl_new(level->arena, DXL_ProjList), *results = dxl_new(level->arena, DXL_ProjList);
    DxlNode *rollup = rows_group(level->arena, keys, items, finest.node);
    List *totals =
        define_calls(level, items, list_totals(subtotals, list_copy_tail(finest.columns, list_length(keys))));
    int32_t *sizes = ARENA_ARRAY(level->arena, int32_t, list_length(sets));

    FOR_EACH (List, set, sets)
        sizes[list_length(sets) - 1 - PLACE_OF(set)] = list_length(list_concat_unique_int(NIL, set));
    rollup->tag = DXL_LogicalRollup;
    dxl_set_ints(level->arena, rollup, ATTR_SetSizes, (DxlInts){ sizes, list_length(sets) });
    FOR_EACH (Key, key, grouping->keys)
        column_define(level->unit, items, key->output, key->input->ident);
    FOR_EACH (Call, call, grouping->calls) {
        if (IsA(call->call, Aggref))
            column_define(level->unit, results, call->output,
                          expression_to_dxl(level, finish_call((Aggref *)call->call, &totals)));
        else
            column_define(level->unit, items, call->output,
                          mask_to_dxl(level, grouping, (GroupingFunc *)call->call));
    }
    return rows_project(level->arena, results, rollup);
}

/* The sets come in rising order of size. */
DxlNode *rollup_to_dxl(Level *level, const Grouping *grouping, List *sets)
{
    List *keys = NIL, *values = NIL, *subtotals = NIL;

    FOR_EACH (Key, key, grouping->keys) {
        if (!key->reference || !key_is_in(key, llast(sets)) || list_member_int(values, key->input->value))
            return NULL;
        values = lappend_int(values, key->input->value);
        keys = lappend(keys, key->input);
    }
    FOR_EACH (Call, call, grouping->calls) {
        if (IsA(call->call, Aggref) && !list_subtotals((Aggref *)call->call))
            return NULL;
        if (IsA(call->call, Aggref))
            subtotals = list_concat(subtotals, list_subtotals((Aggref *)call->call));
    }

    Rows finest = group_by(level, keys, subtotals, grouping->input);
    List *chain =
        statement_is_portable(level->statement) || list_length(sets) < 2 ? NIL : chain_keys(grouping, sets);
    return chain ? roll_up(level, grouping, sets, chain, finest, subtotals)
                 : cascade(level, grouping, sets, finest, subtotals);
}
