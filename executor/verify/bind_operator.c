/* Operators and statements. */
#include "executor/table_function.h"
#include "executor/verify/binder.h"

static void mark_read(QueryBinder *binder, DxlInts columns)
{
    for (uint32_t i = 0; i < columns.count; i++)
        naive_identifier(binder, columns.items[i])->is_read = true;
}

/* Finds the CTE producers, and the columns that anything reads: a Get supplies only those. */
static void survey(QueryBinder *binder, const DxlNode *node)
{
    DxlIntLists inputs = dxl_int_lists(node, ATTR_InputColumns);

    gpos_check_stack(binder->arena->task);
    if (node->tag == DXL_TableDescriptor)
        return;
    if (node->tag != DXL_Column && node->tag != DXL_ProjElem && dxl_attr(node, ATTR_ColId))
        naive_identifier(binder, dxl_int(node, ATTR_ColId))->is_read = true;
    if (node->tag == DXL_LogicalCTEProducer) {
        naive_identifier(binder, dxl_int(node, ATTR_CTEId))->producer = node;
        mark_read(binder, dxl_ints(node, ATTR_Columns));
    }
    mark_read(binder, dxl_ints(node, ATTR_PartitionColumns));
    mark_read(binder, dxl_ints(node, ATTR_InsertColumns));
    for (uint32_t i = 0; i < inputs.count; i++)
        mark_read(binder, inputs.items[i]);
    for (uint32_t i = 0; i < node->children.count; i++)
        survey(binder, dxl_child(node, i));
}

Logical *naive_new_operator(QueryBinder *binder, LogicalKind kind)
{
    Logical *logical = ARENA_NEW(binder->arena, Logical);

    logical->kind = kind;
    logical->serial = binder->query->operator_count++;
    return logical;
}

/* An operator whose rows begin with those of its input. */
static Logical *new_operator_over(QueryBinder *binder, LogicalKind kind, const Logical *input)
{
    Logical *logical = naive_new_operator(binder, kind);

    vector_push(binder->arena, &logical->inputs, input);
    logical->columns = (ColList){ input->columns.items, input->columns.count, 0 };
    return logical;
}

const Logical *naive_finish(QueryBinder *binder, Logical *logical)
{
    Arena *arena = binder->arena;

    logical->defined = bitset_from_members(arena, logical->columns.items, logical->columns.count);
    for (uint32_t i = 0; i < logical->inputs.count; i++)
        logical->outer = bitset_union(arena, logical->outer, logical->inputs.items[i]->outer);
    for (uint32_t i = 0; i < logical->inputs.count; i++)
        logical->outer = bitset_minus(arena, logical->outer, logical->inputs.items[i]->defined);
    logical->outer = bitset_minus(arena, logical->outer, logical->defined);
    return logical;
}

static void name_column(QueryBinder *binder, int64_t number, ColId column)
{
    Identifier *identifier = naive_identifier(binder, number);

    identifier->is_defined = true;
    identifier->column = column;
}

ColId naive_define_column(QueryBinder *binder, Logical *owner, int64_t number, const char *name, Oid type)
{
    ColId column = naive_new_column(binder, name, type);

    name_column(binder, number, column);
    vector_push(binder->arena, &owner->columns, column);
    return column;
}

/* Defines the columns that the operator's Columns element lists. */
static void define_columns(QueryBinder *binder, Logical *owner, const DxlNode *node)
{
    const DxlNode *columns = dxl_find(node, DXL_Columns);

    for (uint32_t i = 0; columns && i < columns->children.count; i++) {
        const DxlNode *column = dxl_child(columns, i);
        naive_define_column(binder, owner, dxl_int(column, ATTR_ColId), dxl_text(column, ATTR_ColName),
                            dxl_oid(column, ATTR_TypeMdid));
    }
}

static const MdRelation *bind_relation(QueryBinder *binder, const DxlNode *descriptor)
{
    BoundQuery *query = binder->query;
    const MdRelation *relation = md_relation(binder->pool->catalog, dxl_mdid(descriptor, ATTR_Mdid));

    if (!relation)
        dxl_raise(binder->arena->task, descriptor, ERROR_INPUT, "the metadata lacks table %s",
                  dxl_text(descriptor, ATTR_TableName));
    for (uint32_t i = 0; i < query->relations.count; i++)
        if (query->relations.items[i] == relation)
            return relation;
    vector_push(binder->arena, &query->relations, relation);
    return relation;
}

/* System columns go by name, because their numbers differ between versions. */
static uint32_t find_place(QueryBinder *binder, const MdRelation *relation, const DxlNode *column)
{
    int64_t attno = dxl_int(column, ATTR_Attno);

    for (uint32_t place = 0; place < relation->column_count; place++)
        if (attno > 0 ? relation->columns[place].attno == attno
                      : dxl_text_is(column, ATTR_ColName, relation->columns[place].name))
            return place;
    dxl_raise(binder->arena->task, column, ERROR_INPUT, "table %s has no column %s", relation->name,
              dxl_text(column, ATTR_ColName));
}

static const Logical *bind_get(QueryBinder *binder, const DxlNode *node)
{
    const DxlNode *descriptor = dxl_find(node, DXL_TableDescriptor);
    const DxlNode *columns = dxl_find(descriptor, DXL_Columns);
    Logical *get = naive_new_operator(binder, LOGICAL_GET);

    get->relation = bind_relation(binder, descriptor);
    for (uint32_t i = 0; columns && i < columns->children.count; i++) {
        const DxlNode *column = dxl_child(columns, i);
        int64_t number = dxl_int(column, ATTR_ColId);

        if (binder->dml && number == dxl_int(binder->dml, ATTR_CtidCol)) {
            binder->query->target_row = naive_new_column(binder, "row", TYPE_INT8);
            vector_push(binder->arena, &get->columns, binder->query->target_row);
            vector_push(binder->arena, &get->places, PLACE_OF_ROW_INDEX);
        }
        if (!naive_identifier(binder, number)->is_read)
            continue;

        uint32_t place = find_place(binder, get->relation, column);
        const MdColumn *stored = &get->relation->columns[place];
        ColId id = naive_define_column(binder, get, number, stored->name, stored->type);

        binder->query->columns.items[id].source = get;
        binder->query->columns.items[id].place = place;
        vector_push(binder->arena, &get->places, place);
    }
    return naive_finish(binder, get);
}

static const Logical *bind_values(QueryBinder *binder, const DxlNode *node)
{
    Logical *values = naive_new_operator(binder, LOGICAL_VALUES);

    define_columns(binder, values, node);
    for (uint32_t i = 0; i < node->children.count; i++) {
        const DxlNode *tuple = dxl_child(node, i);

        if (tuple->tag != DXL_ConstTuple)
            continue;
        if (tuple->children.count != values->columns.count)
            dxl_raise(binder->arena->task, tuple, ERROR_INPUT, "ConstTuple has %u values for %u columns",
                      tuple->children.count, values->columns.count);

        SqlValue *row = ARENA_ARRAY(binder->arena, SqlValue, tuple->children.count);
        for (uint32_t j = 0; j < tuple->children.count; j++)
            row[j] = datum_from_dxl(binder->arena, dxl_child(tuple, j));
        vector_push(binder->arena, &values->tuples, row);
    }
    return naive_finish(binder, values);
}

static const Logical *bind_function(QueryBinder *binder, const DxlNode *node)
{
    Logical *function = naive_new_operator(binder, LOGICAL_FUNCTION);
    const DxlNode *call = table_function_call(binder->pool, node);

    function->function = naive_compile(binder, function, naive_bind_scalar(binder, call));
    define_columns(binder, function, node);
    return naive_finish(binder, function);
}

static void add_join_input(QueryBinder *binder, Logical *join, const Logical *input)
{
    vector_push(binder->arena, &join->inputs, input);
    for (uint32_t i = 0; i < input->columns.count; i++)
        vector_push(binder->arena, &join->columns, input->columns.items[i]);
}

static bool is_inner_join(const DxlNode *node)
{
    return node->tag == DXL_LogicalSelect ||
           (node->tag == DXL_LogicalJoin && dxl_text_is(node, ATTR_JoinType, "Inner"));
}

static void bind_join_children(QueryBinder *binder, Logical *join, const DxlNode *node)
{
    gpos_check_stack(binder->arena->task);
    for (uint32_t i = 0; i < node->children.count; i++) {
        const DxlNode *child = dxl_child(node, i);

        if (join->kind == LOGICAL_INNER_JOIN && is_inner_join(child))
            bind_join_children(binder, join, child);
        else if (dxl_is_logical(child))
            add_join_input(binder, join, naive_bind_operator(binder, child));
    }
    for (uint32_t i = 0; i < node->children.count; i++)
        if (!dxl_is_logical(dxl_child(node, i)))
            naive_bind_conditions(binder, join, naive_bind_scalar(binder, dxl_child(node, i)));
}

static void index_conditions(QueryBinder *binder, Logical *join)
{
    QueryColumn *columns = binder->query->columns.items;

    join->conditions_on = ARENA_ARRAY(binder->arena, ConditionList, join->inputs.count + 1);
    for (uint32_t i = 0; i < join->inputs.count; i++)
        BITSET_FOREACH (column, join->inputs.items[i]->defined)
            columns[column].input = i;
    for (uint32_t i = 0; i < join->conditions.count; i++) {
        Condition *condition = &join->conditions.items[i];
        Bitset inputs = BITSET_EMPTY;

        BITSET_FOREACH (column, condition->test.scalar->columns)
            if (bitset_has(join->defined, column))
                inputs = bitset_add(binder->arena, inputs, columns[column].input);
        BITSET_FOREACH (input, inputs) {
            vector_push(binder->arena, &condition->inputs, input);
            vector_push(binder->arena, &join->conditions_on[input], condition);
        }
        if (!condition->inputs.count)
            vector_push(binder->arena, &join->conditions_on[join->inputs.count], condition);
    }
}

static const Logical *bind_join(QueryBinder *binder, const DxlNode *node)
{
    Logical *join = naive_new_operator(binder, LOGICAL_INNER_JOIN);
    bool is_right = dxl_text_is(node, ATTR_JoinType, "Right");

    if (is_right || dxl_text_is(node, ATTR_JoinType, "Left"))
        join->kind = LOGICAL_LEFT_JOIN;
    else if (dxl_text_is(node, ATTR_JoinType, "Full"))
        join->kind = LOGICAL_FULL_JOIN;
    else if (!is_inner_join(node))
        dxl_raise(binder->arena->task, node, ERROR_UNSUPPORTED, "a query cannot have a join of type %s",
                  dxl_text(node, ATTR_JoinType));
    bind_join_children(binder, join, node);
    if (join->kind != LOGICAL_INNER_JOIN && join->inputs.count != 2)
        dxl_raise(binder->arena->task, node, ERROR_INPUT, "an outer join must have two inputs");
    if (is_right) {
        const Logical *left = join->inputs.items[0];
        join->inputs.items[0] = join->inputs.items[1];
        join->inputs.items[1] = left;
    }
    naive_finish(binder, join);
    index_conditions(binder, join);
    return join;
}

/* Calls that differ only in their window are one Scalar, so it has to come from the element. */
static const DxlNode *find_window(const DxlNode *owner, const DxlNode *call)
{
    const DxlNode *windows = dxl_find(owner, DXL_WindowSpecList);
    int64_t position = dxl_int_or(call, ATTR_WinSpecPos, -1);

    if (!windows || position < 0 || position >= windows->children.count)
        return NULL;
    return dxl_child(windows, (uint32_t)position);
}

/* `calls` is the Group or Window that computes the list's aggregates and window functions, or NULL. */
static const Logical *bind_projections(QueryBinder *binder, const DxlNode *node, const Logical *input,
                                       Logical *calls)
{
    const DxlNode *list = dxl_find(node, DXL_ProjList);
    const Scalar **scalars = ARENA_ARRAY(binder->arena, const Scalar *, list->children.count);
    ColList defined = { 0 };

    for (uint32_t i = 0; i < list->children.count; i++) {
        const DxlNode *element = dxl_child(list, i), *value = dxl_child(element, 0);
        int64_t number = dxl_int(element, ATTR_ColId);

        if (value->tag == DXL_Ident && dxl_int(value, ATTR_ColId) == number)
            continue;

        const Scalar *scalar = naive_bind_scalar(binder, value);
        if (calls)
            scalar = naive_bind_calls(binder, calls, scalar, find_window(node, value));
        scalars[defined.count] = scalar;
        vector_push(binder->arena, &defined,
                    naive_new_column(binder, dxl_text(element, ATTR_Alias), scalar->type));
        name_column(binder, number, defined.items[defined.count - 1]);
    }

    Logical *project =
        new_operator_over(binder, LOGICAL_PROJECT, calls ? naive_finish(binder, calls) : input);
    for (uint32_t i = 0; i < defined.count; i++) {
        vector_push(binder->arena, &project->columns, defined.items[i]);
        vector_push(binder->arena, &project->expressions, naive_compile(binder, project, scalars[i]));
    }
    return naive_finish(binder, project);
}

Logical *naive_new_group(QueryBinder *binder, const Logical *input, const DxlNode *keys, uint32_t key_count)
{
    Logical *group = naive_new_operator(binder, LOGICAL_GROUP);

    vector_push(binder->arena, &group->inputs, input);
    for (uint32_t i = 0; i < key_count; i++) {
        const DxlNode *key = dxl_child(keys, i);
        naive_add_key(binder, &group->order, input, naive_column(binder, key, dxl_int(key, ATTR_ColId)),
                      (OrderKey){ 0 });
        group->distinct = true;
    }
    for (uint32_t i = 0; i < group->order.count; i++)
        vector_push(binder->arena, &group->columns, input->columns.items[group->order.items[i].place]);
    return group;
}

static const Logical *bind_group(QueryBinder *binder, const DxlNode *node, const Logical *input)
{
    const DxlNode *keys = dxl_find(node, DXL_GroupingColumns);

    return bind_projections(binder, node, input,
                            naive_new_group(binder, input, keys, keys ? keys->children.count : 0));
}

static Expression bind_limit_part(QueryBinder *binder, Logical *limit, const DxlNode *part)
{
    if (!part || !part->children.count)
        return (Expression){ 0 };
    return naive_compile(binder, limit, naive_bind_scalar(binder, dxl_child(part, 0)));
}

static const Logical *bind_limit(QueryBinder *binder, const DxlNode *node, const Logical *input)
{
    Logical *limit = new_operator_over(binder, LOGICAL_LIMIT, input);

    limit->order = naive_bind_order(binder, input, dxl_find(node, DXL_SortingColumnList));
    limit->count = bind_limit_part(binder, limit, dxl_find(node, DXL_LimitCount));
    limit->offset = bind_limit_part(binder, limit, dxl_find(node, DXL_LimitOffset));
    return naive_finish(binder, limit);
}

static void add_renaming(QueryBinder *binder, Logical *set, const DxlNode *node, const ColList *sources)
{
    ExpressionList renaming = { 0 };

    if (sources->count != set->columns.count)
        dxl_raise(binder->arena->task, node, ERROR_INPUT, "%s has %u columns, but its input has %u",
                  dxl_tag_name(node->tag), set->columns.count, sources->count);
    for (uint32_t i = 0; i < sources->count; i++) {
        const Scalar *source = naive_column_scalar(binder, sources->items[i]);
        Oid type = binder->query->columns.items[set->columns.items[i]].type;
        const Scalar *cast = source->type == type ? NULL : scalar_cast(binder->pool, source, type);

        vector_push(binder->arena, &renaming, naive_compile(binder, set, cast ? cast : source));
    }
    vector_push(binder->arena, &set->renamings, renaming);
}

static ColList bind_columns(QueryBinder *binder, const DxlNode *node, DxlInts numbers)
{
    ColList columns = { 0 };

    for (uint32_t i = 0; i < numbers.count; i++)
        vector_push(binder->arena, &columns, naive_column(binder, node, numbers.items[i]));
    return columns;
}

static const Logical *bind_set_operation(QueryBinder *binder, const DxlNode *node, LogicalKind kind)
{
    DxlIntLists numbers = dxl_int_lists(node, ATTR_InputColumns);
    ColList *sources = ARENA_ARRAY(binder->arena, ColList, node->children.count);
    Logical *set = naive_new_operator(binder, kind);

    set->distinct = node->tag == DXL_Union || node->tag == DXL_Intersect || node->tag == DXL_Difference;
    for (uint32_t i = 0; i < node->children.count; i++) {
        uint32_t place = set->inputs.count;

        if (!dxl_is_logical(dxl_child(node, i)))
            continue;
        vector_push(binder->arena, &set->inputs, naive_bind_operator(binder, dxl_child(node, i)));
        if (place < numbers.count)
            sources[place] = bind_columns(binder, node, numbers.items[place]);
    }
    define_columns(binder, set, node);
    for (uint32_t i = 0; i < set->inputs.count; i++)
        add_renaming(binder, set, node, &sources[i]);
    return naive_finish(binder, set);
}

static const Logical *bind_consumer(QueryBinder *binder, const DxlNode *node)
{
    Identifier *cte = naive_identifier(binder, dxl_int(node, ATTR_CTEId));
    DxlInts numbers = dxl_ints(node, ATTR_Columns);
    Logical *consumer = naive_new_operator(binder, LOGICAL_UNION);

    if (!cte->producer)
        dxl_raise(binder->arena->task, node, ERROR_INPUT, "CTE %lld has no producer", (long long)cte->number);
    if (!cte->body)
        cte->body = naive_bind_operator(binder, dxl_last_child(cte->producer));
    vector_push(binder->arena, &consumer->inputs, cte->body);

    ColList sources = bind_columns(binder, cte->producer, dxl_ints(cte->producer, ATTR_Columns));
    for (uint32_t i = 0; i < numbers.count; i++) {
        QueryColumn source =
            i < sources.count ? binder->query->columns.items[sources.items[i]] : (QueryColumn){ 0 };
        naive_define_column(binder, consumer, numbers.items[i], source.name, source.type);
    }
    add_renaming(binder, consumer, node, &sources);
    return naive_finish(binder, consumer);
}

static const Logical *bind_unary_operator(QueryBinder *binder, const DxlNode *node)
{
    const Logical *input = naive_bind_operator(binder, dxl_last_child(node));

    switch (node->tag) {
    case DXL_LogicalProject:
        return bind_projections(binder, node, input, NULL);
    case DXL_LogicalWindow:
        return bind_projections(binder, node, input, new_operator_over(binder, LOGICAL_WINDOW, input));
    case DXL_LogicalGroupBy:
        return bind_group(binder, node, input);
    case DXL_LogicalRollup:
        return naive_bind_rollup(binder, node, input);
    case DXL_LogicalLimit:
        return bind_limit(binder, node, input);
    default:
        return input;
    }
}

const Logical *naive_bind_operator(QueryBinder *binder, const DxlNode *node)
{
    gpos_check_stack(binder->arena->task);
    switch (node->tag) {
    case DXL_LogicalGet:
    case DXL_LogicalExternalGet:
    case DXL_LogicalForeignGet:
        return bind_get(binder, node);
    case DXL_LogicalConstTable:
        return bind_values(binder, node);
    case DXL_LogicalTVF:
        return bind_function(binder, node);
    case DXL_LogicalSelect:
    case DXL_LogicalJoin:
        return bind_join(binder, node);
    case DXL_Union:
    case DXL_UnionAll:
        return bind_set_operation(binder, node, LOGICAL_UNION);
    case DXL_Intersect:
    case DXL_IntersectAll:
        return bind_set_operation(binder, node, LOGICAL_INTERSECT);
    case DXL_Difference:
    case DXL_DifferenceAll:
        return bind_set_operation(binder, node, LOGICAL_EXCEPT);
    case DXL_LogicalCTEConsumer:
        return bind_consumer(binder, node);
    case DXL_LogicalProject:
    case DXL_LogicalWindow:
    case DXL_LogicalGroupBy:
    case DXL_LogicalRollup:
    case DXL_LogicalLimit:
    case DXL_LogicalCTEAnchor:
        return bind_unary_operator(binder, node);
    default:
        dxl_raise(binder->arena->task, node, ERROR_UNSUPPORTED, "%s cannot be evaluated in this place",
                  dxl_tag_name(node->tag));
    }
}

/* Some hosts supply a value for each dropped column too. */
static ColList bind_written_columns(QueryBinder *binder, const DxlNode *node)
{
    const MdRelation *target = binder->query->target;
    ColList given = bind_columns(binder, node, dxl_ints(node, ATTR_InsertColumns)), written = { 0 };
    uint32_t live = 0, stored = 0;

    if (!target)
        return given;
    for (uint32_t place = 0; place < target->column_count; place++) {
        if (column_is_live(&target->columns[place]) && stored < given.count)
            vector_push(binder->arena, &written, given.items[stored]);
        live += column_is_live(&target->columns[place]);
        stored += target->columns[place].attno > 0;
    }
    if (given.count != live && given.count != stored)
        dxl_raise(binder->arena->task, node, ERROR_INPUT, "%s writes %u columns, but table %s has %u",
                  dxl_tag_name(node->tag), given.count, target->name, live);
    return given.count == live ? given : written;
}

static void bind_modification(QueryBinder *binder, const DxlNode *node)
{
    BoundQuery *query = binder->query;

    if (query->command != COMMAND_CREATE)
        query->target = bind_relation(binder, dxl_find(node, DXL_TableDescriptor));
    if (query->command == COMMAND_UPDATE || query->command == COMMAND_DELETE)
        binder->dml = node;
    query->target_row = UINT32_MAX;
    query->root = naive_bind_operator(binder, dxl_last_child(node));
    if (binder->dml && !bitset_has(query->root->defined, query->target_row))
        dxl_raise(binder->arena->task, node, ERROR_UNSUPPORTED,
                  "CtidCol does not come straight from a table");
    if (query->command != COMMAND_DELETE)
        query->outputs = bind_written_columns(binder, node);
}

static Command command_of(const DxlNode *node)
{
    switch (node->tag) {
    case DXL_LogicalInsert:
        return COMMAND_INSERT;
    case DXL_LogicalUpdate:
        return COMMAND_UPDATE;
    case DXL_LogicalDelete:
        return COMMAND_DELETE;
    case DXL_LogicalCTAS:
        return COMMAND_CREATE;
    default:
        return COMMAND_SELECT;
    }
}

const BoundQuery *naive_bind(ScalarPool *pool, const DxlNode *node)
{
    BoundQuery *query = ARENA_NEW(pool->arena, BoundQuery);
    QueryBinder binder = { .arena = pool->arena, .pool = pool, .query = query };
    const DxlNode *root = dxl_last_child(node), *outputs = dxl_find(node, DXL_OutputColumns);

    survey(&binder, node);
    while (root->tag == DXL_LogicalCTEAnchor)
        root = dxl_last_child(root);
    query->pool = pool;
    query->command = command_of(root);
    if (query->command != COMMAND_SELECT) {
        bind_modification(&binder, root);
    } else {
        query->root = naive_bind_operator(&binder, root);
        for (uint32_t i = 0; outputs && i < outputs->children.count; i++)
            vector_push(pool->arena, &query->outputs,
                        naive_column(&binder, outputs, dxl_int(dxl_child(outputs, i), ATTR_ColId)));
    }

    ColSet read = bitset_from_members(pool->arena, query->outputs.items, query->outputs.count);
    ColSet stray =
        bitset_union(pool->arena, query->root->outer, bitset_minus(pool->arena, read, query->root->defined));
    if (!bitset_is_empty(stray))
        dxl_raise(pool->arena->task, node, ERROR_INPUT, "the query reads column %s where it is out of scope",
                  query->columns.items[bitset_next(stray, 0)].name);
    return query;
}
