/* GROUP BY, aggregates and grouping sets. Several sets become a UNION ALL of groupings over one CTE. */
#include "translate/postgres/query/level.h"

#include <access/transam.h>
#include <catalog/pg_aggregate.h>
#include <parser/parse_agg.h>
#include <rewrite/rewriteManip.h>
#include <utils/fmgroids.h>

typedef struct Key {
    Index reference;  /* its sortgroupref; 0 for a column that the others determine */
    Node *expression; /* as written */
    bool is_column;
    Column *input, *output;
} Key;

/* An Aggref or a GroupingFunc. */
typedef struct Call {
    Node *call;
    Column *output;
} Call;

struct Grouping {
    DxlNode *input;
    DxlNode *node; /* filled in at the end */
    List *keys;
    List *calls;
    List *shared;  /* with grouping sets, the columns that the CTE carries... */
    List *renamed; /* ...and the current set's names for them */
};

/* From version 18 the parser has replaced each key by a reference to the list of keys. */
static Node *key_expression(const Query *query, Node *expression)
{
#if PG_VERSION_NUM >= 180000
    const Var *var = (Var *)expression;

    if (IsA(expression, Var) && var->varlevelsup == 0 &&
        rt_fetch(var->varno, query->rtable)->rtekind == RTE_GROUP)
        return list_nth(rt_fetch(var->varno, query->rtable)->groupexprs, var->varattno - 1);
#else
    (void)query;
#endif
    return expression;
}

static bool is_plain_column(const Query *query, const Node *expression)
{
    const Var *var = (const Var *)expression;

    return IsA(expression, Var) && var->varlevelsup == 0 &&
           (var->varattno == 0 || rt_fetch(var->varno, query->rtable)->rtekind != RTE_JOIN);
}

static Key *add_key(Level *level, Grouping *grouping, Column *input)
{
    Key *key = PALLOC_NEW(Key);

    key->input = input;
    key->output = level->query->groupingSets ? column_make_like(level->unit, input) : input;
    grouping->keys = lappend(grouping->keys, key);
    return key;
}

DxlNode *grouping_begin(Level *level, DxlNode *input)
{
    const Query *query = level->query;
    Grouping *grouping = PALLOC_NEW(Grouping);
    Projection keys = { 0 };

    FOR_EACH (SortGroupClause, clause, query->groupClause) {
        const TargetEntry *target = get_sortgroupclause_tle(clause, query->targetList);
        Node *expression = key_expression(query, (Node *)target->expr);
        Key *key =
            add_key(level, grouping,
                    projection_add(level, &keys, expression_prepare(level, expression), target->resname));

        select_require_equality(level, key->input->type, clause->eqop);
        key->reference = clause->tleSortGroupRef;
        key->expression = expression;
        key->is_column = is_plain_column(query, expression);
        level->targets[target->resno] = key->output;
    }
    grouping->input = projection_apply(level->arena, &keys, input);
    grouping->node = dxl_new(level->arena, DXL_LogicalGroupBy);
    level->grouping = grouping;
    return grouping->node;
}

Column *grouping_key(Level *level, const Node *expression)
{
    FOR_EACH (Key, key, level->grouping ? level->grouping->keys : NIL)
        if (equal(key->expression, expression))
            return key->output;
    return NULL;
}

static Node *replace_keys(Node *node, void *level)
{
    if (!node || IsA(node, Const) || IsA(node, Aggref) || IsA(node, GroupingFunc))
        return node;

    const Column *key = grouping_key(level, node);
    return key ? column_as_expression(key) : expression_tree_mutator(node, replace_keys, level);
}

/* This comes before constant folding, which could change a key beyond recognition. */
Node *grouping_replace_keys(Level *level, Node *expression)
{
    FOR_EACH (Key, key, level->grouping->keys)
        if (!key->is_column)
            return replace_keys(expression, level);
    return expression;
}

Column *grouping_column(Level *level, Column *input)
{
    FOR_EACH (Key, key, level->grouping->keys)
        if (key->input == input)
            return key->output;

    /* The parser allows it because a primary key is grouped, so grouping by it too changes nothing. */
    if (!level->query->constraintDeps)
        statement_refuse(level->statement, FALLBACK_OPTIMIZER, "a column outside GROUP BY");
    select_require_equality(level, input->type, lookup_type_cache(input->type, TYPECACHE_EQ_OPR)->eq_opr);

    Key *key = add_key(level, level->grouping, input);
    key->is_column = true;
    return key->output;
}

Column *grouping_aggregate(Level *level, Node *call)
{
    Index height = IsA(call, Aggref) ? ((Aggref *)call)->agglevelsup : ((GroupingFunc *)call)->agglevelsup;
    Grouping *grouping = level_above(level, height)->grouping;

    if (!grouping)
        statement_refuse(level->statement, FALLBACK_OPTIMIZER, "a misplaced aggregate");
    if (height) {
        call = copyObject(call);
        IncrementVarSublevelsUp(call, -(int)height, 0);
    }
    FOR_EACH (Call, known, grouping->calls)
        if (equal(known->call, call) && !contain_volatile_functions(call))
            return known->output;

    Call *added = PALLOC_NEW(Call);
    const char *name = IsA(call, Aggref) ? get_func_name(((Aggref *)call)->aggfnoid) : "grouping";
    *added = (Call){ call, column_make_for(level->unit, name, call) };
    grouping->calls = lappend(grouping->calls, added);
    return added->output;
}

DxlNode *aggregate_add_part(Level *level, DxlNode *call, const char *name)
{
    DxlNode *part = dxl_add_new(level->arena, call, DXL_ValuesList);

    dxl_set_text(level->arena, part, ATTR_ParamType, name);
    return part;
}

static void add_clauses(Level *level, DxlNode *part, List *clauses, List *arguments)
{
    FOR_EACH (SortGroupClause, clause, clauses) {
        DxlNode *element = dxl_add_new(level->arena, part, DXL_SortGroupClause);

        dxl_set_int(level->arena, element, ATTR_Index, get_sortgroupclause_tle(clause, arguments)->resno - 1);
        dxl_set_oid(level->arena, element, ATTR_EqualityOp, clause->eqop);
        dxl_set_oid(level->arena, element, ATTR_SortOperatorMdid, clause->sortop);
        dxl_set_flag(level->arena, element, ATTR_SortNullsFirst, clause->nulls_first);
        dxl_set_flag(level->arena, element, ATTR_IsHashable, clause->hashable);
    }
}

/* The built-in aggregates that collect their input keep NULLs, and the others pass over them. */
static bool ignores_nulls(const Aggref *call)
{
    const char *name = get_func_name(call->aggfnoid);

    return call->aggfnoid < FirstNormalObjectId && call->aggkind == AGGKIND_NORMAL &&
           strcmp(name, "array_agg") != 0 && strncmp(name, "json", 4) != 0;
}

/* Greenplum's DXL has no FILTER. agg(x) FILTER (WHERE p) => agg(CASE WHEN p THEN x END) */
static const Aggref *without_filter(Level *level, const Aggref *call)
{
    Aggref *plain = copyObject((Aggref *)call);
    CaseExpr *choice = makeNode(CaseExpr);
    CaseWhen *arm = makeNode(CaseWhen);

    if (!ignores_nulls(call))
        statement_refuse(level->statement, FALLBACK_NOT_PORTABLE, "FILTER on an aggregate that sees NULLs");
    if (call->aggstar) {
        plain->aggfnoid = F_COUNT_ANY;
        plain->aggargtypes = list_make1_oid(BOOLOID);
        plain->args = list_make1(makeTargetEntry((Expr *)makeBoolConst(true, false), 1, NULL, false));
    }

    TargetEntry *first = linitial(plain->args);
    arm->expr = call->aggfilter;
    arm->result = first->expr;
    choice->casetype = exprType((Node *)first->expr);
    choice->casecollid = exprCollation((Node *)first->expr);
    choice->args = list_make1(arm);
    choice->defresult = (Expr *)makeNullConst(choice->casetype, -1, choice->casecollid);
    first->expr = (Expr *)choice;
    plain->aggfilter = NULL;
    return plain;
}

DxlNode *aggregate_to_dxl(Level *level, const Aggref *call)
{
    if (call->aggfilter && statement_is_portable(level->statement))
        call = without_filter(level, call);

    Arena *arena = level->arena;
    DxlNode *element = dxl_new(arena, DXL_AggFunc);
    int32_t *types = ARENA_ARRAY(arena, int32_t, list_length(call->aggargtypes));
    List *arguments = NIL;

    for (int i = 0; i < list_length(call->aggargtypes); i++)
        types[i] = (int32_t)list_nth_oid(call->aggargtypes, i);
    FOR_EACH (TargetEntry, argument, call->args)
        arguments = lappend(arguments, argument->expr);
    FOR_EACH (SortGroupClause, clause, call->aggdistinct)
        select_require_equality(level, exprType(get_sortgroupclause_expr(clause, call->args)), clause->eqop);
    dxl_set_oid(arena, element, ATTR_AggMdid, call->aggfnoid);
    dxl_set_flag(arena, element, ATTR_AggDistinct, call->aggdistinct != NIL);
    dxl_set_text(arena, element, ATTR_AggStage, "Normal");
    dxl_set_oid(arena, element, ATTR_TypeMdid, call->aggtype);
    dxl_set_text(arena, element, ATTR_AggKind, arena_strndup(arena, &call->aggkind, 1));
    dxl_set_ints(arena, element, ATTR_AggArgTypes, (DxlInts){ types, list_length(call->aggargtypes) });
    if (call->aggvariadic)
        dxl_set_flag(arena, element, ATTR_FuncVariadic, true);
    expression_set_input_collation(level, element, call->inputcollid, call->aggorder ? NIL : arguments);
    expression_add_all(level, aggregate_add_part(level, element, "aggargs"), arguments);
    expression_add_all(level, aggregate_add_part(level, element, "aggdirectargs"), call->aggdirectargs);
    add_clauses(level, aggregate_add_part(level, element, "aggorder"), call->aggorder, call->args);
    add_clauses(level, aggregate_add_part(level, element, "aggdistinct"), call->aggdistinct, call->args);
    if (call->aggfilter)
        expression_add_all(level, aggregate_add_part(level, element, "aggfilter"),
                           list_make1(call->aggfilter));
    return element;
}

/* GROUPING() has a bit for each of its arguments that the set lacks. */
static Node *grouping_mask(const GroupingFunc *call, const List *set)
{
    uint32 mask = 0;

    for (int i = 0; i < list_length(call->refs); i++)
        mask = mask << 1 | !list_member_int(set, list_nth_int(call->refs, i));
    return (Node *)makeConst(INT4OID, -1, InvalidOid, sizeof mask, UInt32GetDatum(mask), false, true);
}

Column *grouping_rename(Level *level, Column *input)
{
    Grouping *grouping = level->renaming;

    FOR_EACH (Column, shared, grouping->shared)
        if (shared == input)
            return list_nth(grouping->renamed, PLACE_OF(shared));
    grouping->shared = lappend(grouping->shared, input);
    grouping->renamed = lappend(grouping->renamed, column_make_like(level->unit, input));
    return llast(grouping->renamed);
}

/* One grouping of `input`, which yields every key and then every call. */
static Rows group_by_set(Level *level, Grouping *grouping, const List *set, const DxlNode *input)
{
    DxlNode *aggregates = dxl_new(level->arena, DXL_ProjList);
    DxlNode *constants = dxl_new(level->arena, DXL_ProjList);
    List *keys = NIL, *columns = NIL;

    FOR_EACH (Key, key, grouping->keys) {
        Column *column = level->renaming ? grouping_rename(level, key->input) : key->input;

        if (key->reference && !list_member_int(set, (int)key->reference)) {
            column = column_make_like(level->unit, column);
            column_define(level->unit, constants, column,
                          expression_to_dxl(
                              level, (Node *)makeNullConst(column->type, column->typmod, column->collation)));
        } else {
            keys = lappend(keys, column);
        }
        columns = lappend(columns, column);
    }
    FOR_EACH (Call, call, grouping->calls) {
        Column *column = level->renaming ? column_make_like(level->unit, call->output) : call->output;

        if (IsA(call->call, Aggref))
            column_define(level->unit, aggregates, column, aggregate_to_dxl(level, (Aggref *)call->call));
        else
            column_define(level->unit, constants, column,
                          expression_to_dxl(level, grouping_mask((GroupingFunc *)call->call, set)));
        columns = lappend(columns, column);
    }
    return (Rows){ rows_project(level->arena, constants, rows_group(level->arena, keys, aggregates, input)),
                   columns };
}

static DxlNode *group_by_sets(Level *level, Grouping *grouping, List *sets)
{
    Rows *inputs = PALLOC_ARRAY(Rows, list_length(sets));
    int id = cte_new_id(level->unit);
    List *columns = NIL;

    level->renaming = grouping;
    FOR_EACH (List, set, sets) {
        DxlNode *consumer = dxl_new(level->arena, DXL_LogicalCTEConsumer);

        /* Every set reads the same columns in the same order. */
        grouping->shared = grouping->renamed = NIL;
        inputs[PLACE_OF(set)] = group_by_set(level, grouping, set, consumer);
        *consumer = *cte_consume(level->arena, id, grouping->renamed);
    }
    level->renaming = NULL;
    cte_produce(level->unit, id, (Rows){ grouping->input, grouping->shared });
    FOR_EACH (Key, key, grouping->keys)
        columns = lappend(columns, key->output);
    FOR_EACH (Call, call, grouping->calls)
        columns = lappend(columns, call->output);
    return cte_anchor(level->arena, id,
                      rows_combine(level->unit, DXL_UnionAll, columns, inputs, list_length(sets)));
}

void grouping_finish(Level *level)
{
    const Query *query = level->query;
    Grouping *grouping = level->grouping;
    List *all_keys = NIL;

    level->grouping = NULL;
    if (query->groupingSets) {
        *grouping->node = *group_by_sets(level, grouping,
                                         expand_grouping_sets(query->groupingSets, query->groupDistinct, -1));
        return;
    }
    FOR_EACH (Key, key, grouping->keys)
        all_keys = lappend_int(all_keys, (int)key->reference);
    *grouping->node = *group_by_set(level, grouping, all_keys, grouping->input).node;
}
