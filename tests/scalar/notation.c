#include "tests/scalar/notation.h"

#include "naucrates/md/cache.h"
#include "tests/support/test.h"

#include <glib.h>

Notation *notation_open(Arena *arena, const NamedColumn *columns, uint32_t count, MdProvider others)
{
    Notation *notation = ARENA_NEW(arena, Notation);

    *notation = (Notation){ { .arena = arena }, { .arena = arena, .others = others }, columns, count };
    notation->pool.catalog = catalog_open(arena, NULL, routines_provider(&notation->routines));
    return notation;
}

const Scalar *notation_column(Notation *notation, ColId column)
{
    const NamedColumn *named = &notation->columns[column];

    return scalar_column(&notation->pool, column, named->type, -1, named->collation);
}

static const Scalar *read_atom(Notation *notation, const char *word)
{
    ScalarPool *pool = &notation->pool;
    const char *suffix = strstr(word, "::");
    size_t length = suffix ? (size_t)(suffix - word) : strlen(word);
    bool quoted = word[0] == '\'', marked = quoted || word[0] == '@';
    Oid type = suffix                     ? datum_type_by_name(suffix + 2)
               : marked                   ? (quoted ? TYPE_TEXT : TYPE_DATE)
               : g_ascii_isalpha(word[0]) ? TYPE_BOOL
               : strchr(word, '.')        ? TYPE_FLOAT8
                                          : TYPE_INT4;

    for (ColId column = 0; column < notation->column_count; column++)
        if (g_strcmp0(notation->columns[column].name, word) == 0)
            return notation_column(notation, column);
    if (word[0] == '$')
        return scalar_intern(pool, &(Scalar){ SCALAR_PARAM, TYPE_INT4, -1, .number = word[1] - '0' });
    if (g_str_has_prefix(word, "null"))
        return scalar_const(pool, datum_null(type));
    return scalar_const(pool, datum_parse(pool->arena, type, -1, word + marked, length - marked - quoted));
}

/* A call takes the collation of its first argument that has one. */
static const Scalar *make(Notation *notation, Scalar model, ScalarList args)
{
    model.typmod = -1;
    model.args = args.items;
    model.count = args.count;
    for (uint32_t i = 0; model.kind != SCALAR_AND && model.kind != SCALAR_OR && i < args.count; i++)
        if (!model.collation && datum_kind_of(args.items[i]->type) == DATUM_STRING &&
            (model.op || model.type != TYPE_BOOL))
            model.collation = args.items[i]->collation;
    return scalar_intern(&notation->pool, &model);
}

static ScalarList part(ScalarList list, uint32_t first, uint32_t count)
{
    return (ScalarList){ list.items + first, count, 0 };
}

static const Scalar *make_element(Notation *notation, DxlTag tag, Oid type, Oid op, ScalarList args)
{
    Arena *arena = notation->pool.arena;
    DxlNode *origin = dxl_new(arena, tag);

    if (type)
        dxl_set_oid(arena, origin, ATTR_TypeMdid, type);
    if (op)
        dxl_set_oid(arena, origin, tag == DXL_NullIf ? ATTR_OperatorMdid : ATTR_ElementFunc, op);
    return make(notation, (Scalar){ SCALAR_ELEMENT, type, .op = op, .origin = origin }, args);
}

static const Scalar *make_array(Notation *notation, ScalarList items)
{
    Oid type = items.items[0]->type, element = datum_element_type(type);

    if (element)
        return make(notation, (Scalar){ SCALAR_ARRAY, type, .op = element, .number = 1 }, items);
    return make(notation, (Scalar){ SCALAR_ARRAY, datum_array_type(type), .op = type }, items);
}

static const Routine *find_routine(Notation *notation, const char *name, ScalarList args)
{
    Oid *types = ARENA_ARRAY(notation->pool.arena, Oid, args.count);

    for (uint32_t i = 0; i < args.count; i++)
        types[i] = args.items[i]->type;
    return routines_find(&notation->routines, name, types, args.count);
}

/* 0 unless the symbol is one of the six comparisons. */
static Oid find_comparison(Notation *notation, const char *symbol, Oid left, Oid right)
{
    static const char *const symbols[CMP_COUNT] = { "", "=", "<>", "<", "<=", ">", ">=" };

    for (Comparison comparison = CMP_EQ; comparison < CMP_COUNT; comparison++) {
        if (strcmp(symbol, symbols[comparison]) == 0) {
            const MdOperator *op = md_comparison(notation->pool.catalog, left, right, comparison);

            if (!op)
                ck_abort_msg("types %u and %u have no %s", left, right, symbol);
            return op->oid;
        }
    }
    return 0;
}

static const Scalar *make_test(Notation *notation, ScalarKind kind, const char *symbol, const Scalar *left,
                               const Scalar *right)
{
    const Oid types[] = { left->type, kind == SCALAR_ANY || kind == SCALAR_ALL
                                          ? datum_element_type(right->type)
                                          : right->type };
    Oid op = find_comparison(notation, symbol, types[0], types[1]);

    if (!op)
        op = routines_find(&notation->routines, symbol, types, 2)->oid;
    return make(notation, (Scalar){ kind, TYPE_BOOL, .op = op },
                (ScalarList){ (const Scalar *[]){ left, right }, 2 });
}

static const Scalar *make_switch(Notation *notation, ScalarList args)
{
    const Scalar *value = make_element(notation, DXL_CaseTest, args.items[0]->type, 0, (ScalarList){ 0 });
    ScalarList parts = part(args, 0, 1);
    Oid type = args.items[2]->type;

    for (uint32_t i = 1; i + 1 < args.count; i += 2) {
        args.items[i] = make_test(notation, SCALAR_COMPARE, "=", value, args.items[i]);
        vector_push(notation->pool.arena, &parts,
                    make_element(notation, DXL_SwitchCase, 0, 0, part(args, i, 2)));
    }
    if (args.count % 2 == 0)
        vector_push(notation->pool.arena, &parts, args.items[args.count - 1]);
    return make_element(notation, DXL_Switch, type, 0, parts);
}

static const Scalar *make_subscript(Notation *notation, ScalarList args, bool is_slice)
{
    Oid array = args.items[0]->type;
    const Scalar *parts[] = {
        make_element(notation, DXL_ArrayIndexList, 0, 0, part(args, 1, is_slice)),
        make_element(notation, DXL_ArrayIndexList, 0, 0, part(args, 1 + is_slice, args.count - 1 - is_slice)),
        make_element(notation, DXL_RefExpr, 0, 0, part(args, 0, 1)),
        make_element(notation, DXL_AssignExpr, 0, 0, part(args, 0, 0)),
    };

    return make_element(notation, DXL_ArrayRef, is_slice ? array : datum_element_type(array), 0,
                        (ScalarList){ parts, COUNT_OF(parts) });
}

static const Scalar *make_cast(Notation *notation, const char *name, ScalarList args)
{
    const char *type_name = strstr(name, "::") + 2;
    Oid source = args.items[0]->type, target = datum_type_by_name(type_name);

    if (g_str_has_prefix(name, "io"))
        return make_element(notation, DXL_CoerceViaIO, target, 0, args);
    if (g_str_has_prefix(name, "each"))
        return make_element(
            notation, DXL_ArrayCoerceExpr, datum_array_type(target),
            routines_find(&notation->routines, type_name, &(Oid){ datum_element_type(source) }, 1)->oid,
            args);

    bool relabels = (source == TYPE_VARCHAR || source == TYPE_TEXT) &&
                    (target == TYPE_TEXT || target == TYPE_VARCHAR || target == TYPE_BPCHAR);
    return make(
        notation,
        (Scalar){ SCALAR_CAST, target, .op = relabels ? 0 : find_routine(notation, type_name, args)->oid },
        args);
}

static const Scalar *make_routine_call(Notation *notation, const char *name, ScalarList args)
{
    const Routine *routine = find_routine(notation, name, args);
    ScalarKind kind = routine->is_aggregate          ? SCALAR_AGGREGATE
                      : g_ascii_isalpha(name[0])     ? SCALAR_FUNCTION
                      : routine->result == TYPE_BOOL ? SCALAR_COMPARE
                                                     : SCALAR_OPERATOR;

    return make(notation, (Scalar){ kind, routine->result, .op = routine->oid }, args);
}

/* NULL unless the name is a keyword that needs no operator. */
static const Scalar *make_keyword(Notation *notation, const char *name, ScalarList args)
{
    static const struct {
        const char *name;
        ScalarKind kind;
        BoolTest test;
    } keywords[] = {
        { "and", SCALAR_AND },
        { "or", SCALAR_OR },
        { "not", SCALAR_NOT },
        { "null", SCALAR_IS_NULL },
        { "not-null", SCALAR_IS_NOT_NULL },
        { "is-true", SCALAR_BOOL_TEST, TEST_TRUE },
        { "is-not-true", SCALAR_BOOL_TEST, TEST_NOT_TRUE },
        { "is-false", SCALAR_BOOL_TEST, TEST_FALSE },
        { "is-not-false", SCALAR_BOOL_TEST, TEST_NOT_FALSE },
        { "is-unknown", SCALAR_BOOL_TEST, TEST_UNKNOWN },
        { "is-not-unknown", SCALAR_BOOL_TEST, TEST_NOT_UNKNOWN },
    };
    Oid type = args.items[args.count - 1]->type;

    for (size_t i = 0; i < COUNT_OF(keywords); i++)
        if (strcmp(name, keywords[i].name) == 0)
            return make(notation, (Scalar){ keywords[i].kind, TYPE_BOOL, .number = keywords[i].test }, args);
    if (strcmp(name, "if") == 0 || strcmp(name, "coalesce") == 0)
        return make(notation, (Scalar){ name[0] == 'i' ? SCALAR_IF : SCALAR_COALESCE, type }, args);
    if (strcmp(name, "least") == 0 || strcmp(name, "greatest") == 0)
        return make_element(notation, name[0] == 'l' ? DXL_Minimum : DXL_Maximum, type, 0, args);
    if (strcmp(name, "item") == 0 || strcmp(name, "slice") == 0)
        return make_subscript(notation, args, name[0] == 's');
    return strcmp(name, "array") == 0 ? make_array(notation, args) : NULL;
}

/* NULL unless the name stands for something that compares its first argument with the others. */
static const Scalar *make_comparison(Notation *notation, const char *name, ScalarList args)
{
    const Scalar *left = args.items[0], *right = args.items[1];

    if (strcmp(name, "in") == 0)
        return make_test(notation, SCALAR_ANY, "=", left,
                         make_array(notation, part(args, 1, args.count - 1)));
    if (g_str_has_prefix(name, "any") || g_str_has_prefix(name, "all"))
        return make_test(notation, name[1] == 'n' ? SCALAR_ANY : SCALAR_ALL, name + 3, left, right);
    if (strcmp(name, "distinct") == 0)
        return make_test(notation, SCALAR_DISTINCT, "=", left, right);
    if (strcmp(name, "same") == 0)
        return scalar_not(&notation->pool, make_test(notation, SCALAR_DISTINCT, "=", left, right));
    if (strcmp(name, "switch") == 0)
        return make_switch(notation, args);
    if (strcmp(name, "nullif") == 0)
        return make_element(notation, DXL_NullIf, left->type,
                            find_comparison(notation, "=", left->type, right->type), args);
    return find_comparison(notation, name, left->type, right->type)
               ? make_test(notation, SCALAR_COMPARE, name, left, right)
               : NULL;
}

static const Scalar *make_call(Notation *notation, const char *name, ScalarList args)
{
    const Scalar *call = args.count ? make_keyword(notation, name, args) : NULL;

    if (!call && args.count > 1)
        call = make_comparison(notation, name, args);
    if (call)
        return call;
    return strstr(name, "::") ? make_cast(notation, name, args) : make_routine_call(notation, name, args);
}

static const char *read_word(Arena *arena, const char **text)
{
    const char *start = *text;

    if (*start == '\'')
        *text = strchr(start + 1, '\'');
    *text += strcspn(*text, " )");
    return arena_strndup(arena, start, (size_t)(*text - start));
}

static ScalarList read_list(Notation *notation, const char **text)
{
    Arena *arena = notation->pool.arena;
    ScalarList list = { 0 };

    gpos_check_stack(arena->task);
    for (*text += strspn(*text, " "); **text && **text != ')'; *text += strspn(*text, " ")) {
        bool is_call = **text == '(';

        *text += is_call;

        const char *word = read_word(arena, text);
        vector_push(arena, &list,
                    is_call ? make_call(notation, word, read_list(notation, text))
                            : read_atom(notation, word));
        *text += is_call;
    }
    return list;
}

ScalarList notation_read_list(Notation *notation, const char *text)
{
    return read_list(notation, &text);
}

const Scalar *notation_read(Notation *notation, const char *text)
{
    return notation_read_list(notation, text).items[0];
}

ColSet notation_read_columns(Notation *notation, const char *text)
{
    ScalarList list = notation_read_list(notation, text);
    ColSet columns = BITSET_EMPTY;

    for (uint32_t i = 0; i < list.count; i++)
        columns = bitset_union(notation->pool.arena, columns, list.items[i]->columns);
    return columns;
}
