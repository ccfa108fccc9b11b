#include "gpopt/algebra/join_keys.h"
#include "naucrates/scalar/ranges.h"

Optimizer *optimizer_new(Arena *arena, Catalog *catalog, const Settings *settings)
{
    Optimizer *opt = ARENA_NEW(arena, Optimizer);

    opt->arena = arena;
    opt->task = arena->task;
    opt->catalog = catalog;
    opt->settings = settings;
    opt->pool = ARENA_NEW(arena, ScalarPool);
    opt->pool->arena = arena;
    opt->pool->catalog = catalog;
    return opt;
}

bool rule_is_enabled(const Optimizer *opt, const char *name)
{
    for (uint32_t i = 0; i < opt->settings->disabled_rules.count; i++)
        if (!strcmp(opt->settings->disabled_rules.items[i], name))
            return false;
    return true;
}

void rule_note_change(Optimizer *opt, const char *name, const Expr *before, const Expr *after)
{
    if (opt->trace)
        vector_push(opt->arena, &opt->firings, (Firing){ name, before, after });
}

void rule_note_fired(Optimizer *opt, const char *name)
{
    rule_note_change(opt, name, NULL, NULL);
}

ColId column_new(Optimizer *opt, const char *name, Oid type, int32_t typmod, Oid collation)
{
    ColId column = opt->columns.count;

    vector_push(
        opt->arena, &opt->columns,
        (Column){ .name = name, .scalar = scalar_column(opt->pool, column, type, typmod, collation) });
    return column;
}

ColId column_for(Optimizer *opt, const char *name, const Scalar *value)
{
    return column_new(opt, name, value->type, value->typmod, value->collation);
}

ColId column_clone(Optimizer *opt, ColId column)
{
    double width = column_width(opt, column);
    ColId clone = column_for(opt, opt->columns.items[column].name, column_scalar(opt, column));

    opt->columns.items[clone].width = width;
    return clone;
}

double column_width(Optimizer *opt, ColId id)
{
    Column *column = &opt->columns.items[id];

    if (column->width == 0)
        column->width = column->table
                            ? stats_column_width(opt->catalog, column->table->relation, column->place)
                            : stats_type_width(opt->catalog, column->scalar->type, column->scalar->typmod);
    return column->width;
}

double columns_width(Optimizer *opt, ColSet columns)
{
    double width = 0;

    BITSET_FOREACH (column, columns)
        width += column_width(opt, column);
    return width < 1 ? 1 : width;
}

ColSet columns_as_set(Optimizer *opt, ColList columns)
{
    return bitset_from_members(opt->arena, columns.items, columns.count);
}

ColList columns_as_list(Optimizer *opt, ColSet columns)
{
    ColList list = { .capacity = bitset_count(columns) };

    list.items = arena_alloc(opt->arena, list.capacity * sizeof(ColId));
    BITSET_FOREACH (column, columns)
        list.items[list.count++] = column;
    list.capacity = 0;
    return list;
}

static bool is_text(Oid type)
{
    return type == TYPE_TEXT || type == TYPE_VARCHAR;
}

const Scalar *operand_unwrap(const Scalar *operand)
{
    while (operand->kind == SCALAR_CAST && !operand->op && is_text(operand->type) &&
           is_text(operand->args[0]->type))
        operand = operand->args[0];
    return operand;
}

ColId operand_column(const Scalar *operand)
{
    operand = operand_unwrap(operand);
    return operand->kind == SCALAR_COLUMN ? operand->column : NO_COLUMN;
}

ColId column_term(Optimizer *opt, const Scalar *expression)
{
    /* A wider integer hashes as the narrower one does. */
    while (expression->kind == SCALAR_CAST && types_hash_alike(expression->type, expression->args[0]->type) &&
           expression->type != expression->args[0]->type && scalar_strip_safe_casts(expression) != expression)
        expression = expression->args[0];
    expression = operand_unwrap(expression);
    if (expression->kind == SCALAR_COLUMN)
        return expression->column;

    while (opt->terms.count <= expression->id)
        vector_push(opt->arena, &opt->terms, NO_COLUMN);
    if (opt->terms.items[expression->id] == NO_COLUMN) {
        ColId term = column_for(opt, "term", expression);

        opt->terms.items[expression->id] = term;
        opt->columns.items[term].definition = expression;
        opt->computed_terms = bitset_add(opt->arena, opt->computed_terms, term);
    }
    return opt->terms.items[expression->id];
}
