/* The values that generated rows are made of. */
#include "executor/verify/witness.h"
#include "naucrates/datum/builtin.h"
#include "naucrates/datum/sample.h"

typedef struct Conversion {
    Arena *arena;
    const Variable *variable;
    SqlValue value;
} Conversion;

static bool is_year(SqlValue value)
{
    return value.type != TYPE_DATE && datum_to_double(value) >= 1900 && datum_to_double(value) <= 2100;
}

static void convert(void *argument)
{
    Conversion *conversion = argument;
    Arena *arena = conversion->arena;
    SqlValue value = conversion->value;
    Oid type = conversion->variable->type;

    if ((type == TYPE_DATE || type == TYPE_TIMESTAMP || type == TYPE_TIMESTAMPTZ) && is_year(value)) {
        const char *day = arena_printf(arena, "%d-06-15", (int)datum_to_double(value));
        value = datum_parse(arena, type, -1, day, strlen(day));
    }
    if (value.type != type) {
        Builtin cast = builtin_cast(value.type, type);

        if (!cast.body)
            cast = builtin_io_cast(value.type, type);
        value = cast.body ? builtin_call(&cast, arena, &value) : datum_null(type);
    }
    conversion->value = datum_apply_typmod(arena, value, conversion->variable->typmod, true);
}

SqlValue value_convert(Arena *arena, SqlValue value, const Variable *variable)
{
    Conversion conversion = { arena, variable, value };
    Error error;

    if (value.type == variable->type && variable->typmod < 0)
        return value;
    if (datum_is_null(value) || !gpos_try(arena->task, convert, &conversion, &error))
        return datum_null(variable->type);
    return conversion.value;
}

static SqlValue draw_sample(ValueSource *source, const Variable *variable)
{
    DataStyle style = source->style;
    uint32_t n = style.first_sample + dice_roll(source->dice, style.sample_count);

    return datum_sample(source->arena, variable->type, variable->typmod,
                        n + (variable->is_key ? style.key_offset : 0));
}

/* A string that matches the hint as a LIKE pattern. */
static SqlValue fill_pattern(ValueSource *source, SqlValue pattern)
{
    Text text = { .arena = source->arena };

    for (uint32_t i = 0; i < pattern.bytes->length; i++) {
        char c = pattern.bytes->data[i];

        if (c == '_' || (c == '%' && dice_chance(source->dice, 50)))
            text_append_char(&text, (char)('a' + dice_roll(source->dice, 2)));
        else if (c != '%')
            text_append_char(&text, c);
    }
    return datum_string(source->arena, pattern.type, text_string(&text), text.length);
}

SqlValue value_draw_near(ValueSource *source, ColId id, SqlValue hint)
{
    const Variable *variable = &source->sketch->variables.items[id];

    if (hint.kind == DATUM_ARRAY && datum_kind_of(variable->type) != DATUM_ARRAY && hint.array->count)
        hint = hint.array->items[dice_roll(source->dice, hint.array->count)];
    if (hint.kind == DATUM_STRING && strpbrk(hint.bytes->data, "%_") && dice_chance(source->dice, 70))
        hint = fill_pattern(source, hint);

    SqlValue value = value_convert(source->arena, hint, variable);
    int direction = dice_chance(source->dice, 50) ? 1 : -1;
    for (uint32_t steps = 0; steps < 3 && !datum_is_null(value) && dice_chance(source->dice, 45); steps++)
        value = datum_neighbour(source->arena, value, variable->typmod, direction);
    return datum_is_null(value) ? draw_sample(source, variable) : value;
}

/* A bound of one of the partitions that this variable is the key of, or NULL. */
static SqlValue draw_bound(ValueSource *source, ColId id)
{
    const Variable *variable = &source->sketch->variables.items[id];
    const SketchScan *scan =
        variable->scan == UINT32_MAX ? NULL : &source->sketch->scans.items[variable->scan];
    const PartitionLayout *layout = scan ? source->layouts[scan->table] : NULL;

    if (!layout || !layout->leaf_count)
        return datum_null(variable->type);

    const PartitionNode *node = layout->leaves[dice_roll(source->dice, layout->leaf_count)];
    while (node->parent && node->parent->keys[0].place != id - scan->first)
        node = node->parent;
    if (!node->parent || !node->values.count)
        return datum_null(variable->type);

    ValueRange range = node->values.ranges[dice_roll(source->dice, node->values.count)];
    return datum_is_null(range.low.value) || dice_chance(source->dice, 50) ? range.high.value
                                                                           : range.low.value;
}

SqlValue value_draw(ValueSource *source, ColId id)
{
    const Variable *variable = &source->sketch->variables.items[id];
    SqlValue bound = draw_bound(source, id);

    if (variable->nullable && dice_chance(source->dice, source->style.null_chance))
        return datum_null(variable->type);
    if (!datum_is_null(bound) && dice_chance(source->dice, 70))
        return value_draw_near(source, id, bound);

    SqlValueList constants = sketch_constants(source->sketch, id);
    if (constants.count && dice_chance(source->dice, source->style.constant_chance))
        return value_draw_near(source, id, constants.items[dice_roll(source->dice, constants.count)]);
    return draw_sample(source, variable);
}
