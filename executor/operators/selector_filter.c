#include "executor/operators/selector_filter.h"

/* A part that says nothing of a key allows every value, so that no partition is lost by it. */
struct SelectorFilter {
    enum {
        FILTER_ANYTHING,
        FILTER_AND,
        FILTER_OR,
        FILTER_CONDITION,
        FILTER_COMPARE,
        FILTER_ANY,
        FILTER_NULL
    } kind;
    VECTOR(const SelectorFilter *) terms;
    uint32_t place;
    Comparison comparison; /* of the key with the value */
    bool nulls_equal;
    const CompiledScalar *value;
};

typedef struct FilterReader {
    Builder *builder;
    Scope *input;
    const MdRelation *relation;
    int64_t selector_id;
    const DxlNode *scan_columns; /* of a scan that the selector feeds, or NULL */
    Columns keys;
    VECTOR(uint32_t) places; /* per key */
} FilterReader;

static ValueSet compared_values(Arena *arena, const SelectorFilter *filter, SqlValue value)
{
    Comparison comparison = filter->comparison;
    RangeEnd end = { value, comparison != CMP_LT && comparison != CMP_GT };
    RangeEnd open = { datum_null(value.type) };

    if (datum_is_null(value))
        return (ValueSet){ .has_null = filter->nulls_equal };
    return value_set_of_range(arena,
                              (ValueRange){ comparison == CMP_LT || comparison == CMP_LE ? open : end,
                                            comparison == CMP_GT || comparison == CMP_GE ? open : end });
}

static ValueSet values_for_any(Arena *arena, const SelectorFilter *filter, SqlValue array)
{
    uint32_t count = array.kind == DATUM_ARRAY ? array.array->count : 0;
    ValueSet *sets = ARENA_ARRAY(arena, ValueSet, count);

    for (uint32_t i = 0; i < count; i++)
        sets[i] = compared_values(arena, filter, array.array->items[i]);
    return value_set_union(arena, sets, count);
}

ValueSet selector_filter_values(const SelectorFilter *filter, Cursor *cursor, uint32_t place)
{
    Arena *arena = &cursor->scratch;

    gpos_check_stack(arena->task);
    if (filter->kind == FILTER_AND || filter->kind == FILTER_OR) {
        ValueSet *sets = ARENA_ARRAY(arena, ValueSet, filter->terms.count);

        for (uint32_t i = 0; i < filter->terms.count; i++)
            sets[i] = selector_filter_values(filter->terms.items[i], cursor, place);
        return (filter->kind == FILTER_AND ? value_set_intersect : value_set_union)(arena, sets,
                                                                                    filter->terms.count);
    }
    if (filter->kind == FILTER_CONDITION)
        return cursor_passes(cursor, filter->value) ? value_set_all() : (ValueSet){ 0 };
    if (filter->kind == FILTER_ANYTHING || filter->place != place)
        return value_set_all();
    if (filter->kind == FILTER_NULL)
        return (ValueSet){ .has_null = true };
    return (filter->kind == FILTER_ANY ? values_for_any
                                       : compared_values)(arena, filter, cursor_eval(cursor, filter->value));
}

static bool is_fed_scan(const DxlNode *node, void *context)
{
    DxlInts ids = dxl_ints(node, ATTR_SelectorIds);

    for (uint32_t i = 0; i < ids.count; i++)
        if (ids.items[i] == ((const FilterReader *)context)->selector_id)
            return true;
    return false;
}

/* A column that the input lacks is the scan's. Above a union it may have another id, and is then the key. */
static bool note_key(const DxlNode *node, void *context)
{
    FilterReader *reader = context;
    Builder *builder = reader->builder;
    uint32_t id = (uint32_t)dxl_int(node, ATTR_ColId);

    if (node->tag != DXL_Ident || scope_find(reader->input, id) || scope_find(builder->outer, id) ||
        scope_find(&(Scope){ reader->keys }, id))
        return false;

    int32_t place =
        reader->relation->partition_columns.count == 1 ? reader->relation->partition_columns.items[0] : -1;
    for (uint32_t i = 0; reader->scan_columns && i < reader->scan_columns->children.count; i++)
        if (dxl_int(dxl_child(reader->scan_columns, i), ATTR_ColId) == id)
            place = descriptor_place(reader->relation, dxl_child(reader->scan_columns, i));
    vector_push(builder->arena, &reader->keys,
                builder_new_column(builder, id, dxl_oid(node, ATTR_TypeMdid), false));
    vector_push(builder->arena, &reader->places, (uint32_t)place);
    return false;
}

/* Is the operand a key, with values of the kind that it is compared with? */
static bool find_key(const FilterReader *reader, const Scalar *operand, Oid compared, uint32_t *place)
{
    const Scalar *column = scalar_strip_safe_casts(operand);

    if (column->kind != SCALAR_COLUMN || datum_kind_of(column->type) != datum_kind_of(compared) ||
        (column->type == TYPE_BPCHAR) != (compared == TYPE_BPCHAR))
        return false;
    for (uint32_t i = 0; i < reader->keys.count; i++) {
        *place = reader->places.items[i];
        if (reader->keys.items[i].slot == column->column)
            return true;
    }
    return false;
}

static void read_comparison(const FilterReader *reader, SelectorFilter *filter, const Scalar *scalar,
                            ColSet keys)
{
    static const Comparison MIRRORED[CMP_COUNT] = {
        [CMP_EQ] = CMP_EQ, [CMP_LT] = CMP_GT, [CMP_LE] = CMP_GE, [CMP_GT] = CMP_LT, [CMP_GE] = CMP_LE
    };
    bool is_any = scalar->kind == SCALAR_ANY;
    bool key_is_right = bitset_overlaps(scalar->args[1]->columns, keys);
    const Scalar *value = scalar->args[!key_is_right];

    if (MIRRORED[scalar->comparison] == CMP_OTHER || bitset_overlaps(value->columns, keys) ||
        (is_any && key_is_right) ||
        !find_key(reader, scalar->args[key_is_right], is_any ? datum_element_type(value->type) : value->type,
                  &filter->place))
        return;
    filter->kind = is_any ? FILTER_ANY : FILTER_COMPARE;
    filter->comparison = key_is_right ? MIRRORED[scalar->comparison] : scalar->comparison;
    filter->nulls_equal = scalar->kind == SCALAR_DISTINCT;
    filter->value = builder_compile(reader->builder, value);
}

static const SelectorFilter *read_filter(const FilterReader *reader, const Scalar *scalar, ColSet keys)
{
    Builder *builder = reader->builder;
    SelectorFilter *filter = ARENA_NEW(builder->arena, SelectorFilter);

    gpos_check_stack(builder->arena->task);
    if (!bitset_overlaps(scalar->columns, keys)) {
        filter->kind = FILTER_CONDITION;
        filter->value = builder_compile(builder, scalar);
    } else if (scalar->kind == SCALAR_AND || scalar->kind == SCALAR_OR) {
        filter->kind = scalar->kind == SCALAR_AND ? FILTER_AND : FILTER_OR;
        for (uint32_t i = 0; i < scalar->count; i++)
            vector_push(builder->arena, &filter->terms, read_filter(reader, scalar->args[i], keys));
    } else if (scalar->kind == SCALAR_COMPARE || scalar->kind == SCALAR_ANY) {
        read_comparison(reader, filter, scalar, keys);
    } else if (scalar->kind == SCALAR_NOT && scalar->args[0]->kind == SCALAR_DISTINCT) {
        read_comparison(reader, filter, scalar->args[0], keys);
    } else if (scalar->kind == SCALAR_IS_NULL &&
               find_key(reader, scalar->args[0], scalar->args[0]->type, &filter->place)) {
        filter->kind = FILTER_NULL;
    }
    return filter;
}

const SelectorFilter *selector_filter_build(Builder *builder, Scope *input, const MdRelation *relation,
                                            const DxlNode *selector)
{
    FilterReader reader = { builder, input, relation, dxl_int(selector, ATTR_SelectorId) };
    const DxlNode *element = dxl_find(selector, DXL_PartFilterExpr);
    const DxlNode *scan = builder_search(builder, builder->plan, is_fed_scan, &reader);

    reader.scan_columns = scan ? dxl_find(dxl_find(scan, DXL_TableDescriptor), DXL_Columns) : NULL;
    builder_search(builder, element, note_key, &reader);

    const Scalar *predicate = builder_read_all(builder, &(Scope){ reader.keys, input }, element);
    return predicate ? read_filter(&reader, predicate, builder_slots(builder, reader.keys)) : NULL;
}
