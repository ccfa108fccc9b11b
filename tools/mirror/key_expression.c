/* A node is written {TAG :field value ...}, and a value is a word, a node, a (list) or <> for none. */
#include "tools/mirror/key_expression.h"

#include "naucrates/datum/builtin.h"

typedef struct Typed {
    DxlNode *node;
    Oid type;
} Typed;

typedef VECTOR(Oid) Types;

static _Noreturn void refuse(const KeyReader *reader, const char *what)
{
    gpos_raise(reader->table->arena.task, ERROR_UNSUPPORTED, "the key of %s has %s",
               member_text(reader->part, "name"), what);
}

void key_require_bytewise(const KeyReader *reader, Oid collation, Bytewise needed)
{
    static const char sql[] =
        "SELECT CASE WHEN NOT c.collisdeterministic THEN %d "
        "WHEN pg_encoding_to_char(d.encoding) NOT IN ('UTF8', 'SQL_ASCII') THEN %d "
        "WHEN provider = 'c' AND ordering IN ('C', 'POSIX') AND ctype IN ('C', 'POSIX') THEN %d "
        "WHEN provider = 'b' OR (provider = 'c' AND ordering ~* '^(C|POSIX|C\\.UTF-?8)$') THEN %d ELSE %d "
        "END "
        "FROM pg_collation c, pg_database d, "
        "LATERAL (SELECT c.collprovider, c.collcollate, c.collctype WHERE c.collprovider <> 'd' UNION ALL "
        "SELECT d.datlocprovider, d.datcollate, d.datctype WHERE c.collprovider = 'd') AS s (provider, "
        "ordering, ctype) "
        "WHERE c.oid = %u AND d.datname = current_database()";

    if (!collation)
        return;

    const char *level =
        link_value(reader->link, arena_printf(&reader->table->arena, sql, BYTEWISE_NEVER, BYTEWISE_EQUALITY,
                                              BYTEWISE_CASE, BYTEWISE_ORDER, BYTEWISE_HASH, collation));
    if (!level || g_ascii_strtoll(level, NULL, 10) < needed)
        refuse(reader, "strings under a collation or in an encoding that only the publisher knows");
}

PartitionKey key_read_column(KeyReader *reader, const char *name)
{
    uint32_t place = shape_place_of(reader->table, name);

    if (place == NO_PLACE)
        refuse(reader, "a column that is not published");
    reader->places = bitset_add(&reader->table->arena, reader->places, place);
    return (PartitionKey){ place, reader->table->relation.columns[place].type };
}

/* Past the node that begins here, or past this character. */
static const char *skip(const char *text)
{
    int depth = 0;

    do
        depth += (*text == '{') - (*text == '}');
    while (*text && *++text && depth > 0);
    return text;
}

/* Where the value begins; "<>" when the node has no such field. */
static const char *field(const char *node, const char *name)
{
    for (const char *at = node + 1; *at && *at != '}'; at = skip(at))
        if (*at == ':' && g_str_has_prefix(at + 1, name) && at[1 + strlen(name)] == ' ')
            return at + strlen(name) + 2;
    return "<>";
}

static Oid number_field(const char *node, const char *name)
{
    return (Oid)g_ascii_strtoll(field(node, name), NULL, 10);
}

static bool is_a(const char *node, const char *tag)
{
    return *node == '{' && g_str_has_prefix(node + 1, tag) && node[1 + strlen(tag)] == ' ';
}

static Typed read_node(KeyReader *reader, const char *node);

/* An element whose children are the node's `args`, or its `arg`. */
static Typed read_parent(KeyReader *reader, const char *node, DxlTag tag, Oid type, Types *argument_types)
{
    Arena *arena = &reader->table->arena;
    DxlNode *element = dxl_new(arena, tag);
    const char *list = field(node, "args");

    dxl_set_oid(arena, element, ATTR_TypeMdid, type);
    for (const char *at = *list == '(' ? list + 1 : field(node, "arg"); *at == '{'; at = skip(at) + 1) {
        Typed argument = read_node(reader, at);

        dxl_add(arena, element, argument.node);
        if (argument_types)
            vector_push(arena, argument_types, argument.type);
    }
    return (Typed){ element, type };
}

static Typed read_variable(KeyReader *reader, const char *node)
{
    Arena *arena = &reader->table->arena;
    const char *number = arena_printf(arena, "%u", number_field(node, "varattno"));
    PartitionKey column =
        key_read_column(reader, member_text(json_object_get(reader->part, "names_by_number"), number));
    DxlNode *ident = dxl_new(arena, DXL_Ident);

    dxl_set_int(arena, ident, ATTR_ColId, column.place + 1);
    return (Typed){ ident, column.type };
}

/* Its value is written as a length and then bytes: 4 [ 10 0 0 0 0 0 0 0 ] */
static Typed read_constant(KeyReader *reader, const char *node)
{
    const DatumEncoding encoding = { .little_endian_headers = true };
    Arena *arena = &reader->table->arena;
    SqlValue value = datum_null(number_field(node, "consttype"));
    Text image = { .arena = arena };
    char *next;
    uint64_t length = g_ascii_strtoull(field(node, "constvalue"), &next, 10);

    if (g_str_has_prefix(next, " [")) {
        for (next += 2; image.length < length && *next == ' ';)
            text_append_char(&image, (char)g_ascii_strtoll(next, &next, 10));
        value = datum_from_image(arena, value.type, image.bytes, image.length, encoding);
    }
    return (Typed){ datum_to_dxl(arena, DXL_ConstValue, value, -1, encoding), value.type };
}

static const char *fetch_name(const KeyReader *reader, const char *column, const char *catalog, Oid oid)
{
    Arena *arena = &reader->table->arena;
    const char *name = link_value(
        reader->link, arena_printf(arena, "SELECT %s FROM %s WHERE oid = %u", column, catalog, oid));

    return arena_strdup(arena, name ? name : "");
}

static void check_call(const KeyReader *reader, const char *node, const char *name, Builtin builtin)
{
    if (!builtin.body)
        refuse(reader,
               arena_printf(&reader->table->arena, "a call of %s that only the publisher can compute", name));
    key_require_bytewise(reader, number_field(node, "inputcollid"),
                         builtin.traits & BUILTIN_COLLATED ? BYTEWISE_CASE : BYTEWISE_HASH);
}

static Typed read_operator(KeyReader *reader, const char *node)
{
    Arena *arena = &reader->table->arena;
    Types types = { 0 };
    Typed call = read_parent(reader, node, DXL_OpExpr, number_field(node, "opresulttype"), &types);
    Oid oid = number_field(node, "opno");
    const char *name = fetch_name(reader, "oprname", "pg_operator", oid);

    check_call(reader, node, name,
               builtin_operator(oid, name, types.count > 1 ? types.items[0] : 0,
                                types.count ? types.items[types.count - 1] : 0, call.type));
    dxl_set_oid(arena, call.node, ATTR_OperatorMdid, oid);
    dxl_set_oid(arena, call.node, ATTR_OperatorType, call.type);
    dxl_set_text(arena, call.node, ATTR_OperatorName, name);
    return call;
}

static Typed read_function(KeyReader *reader, const char *node)
{
    Arena *arena = &reader->table->arena;
    Types types = { 0 };
    Typed call = read_parent(reader, node, DXL_FuncExpr, number_field(node, "funcresulttype"), &types);
    Oid oid = number_field(node, "funcid");
    const char *name = fetch_name(reader, "proname", "pg_proc", oid);
    Builtin builtin = builtin_function(oid, name, types.items, types.count, call.type);
    DxlNode *function = dxl_new(arena, DXL_GPDBFunc);

    check_call(reader, node, name, builtin);
    dxl_set_oid(arena, call.node, ATTR_FuncId, oid);
    dxl_set_oid(arena, function, ATTR_Mdid, oid);
    dxl_set_text(arena, function, ATTR_Name, name);
    dxl_set_text(arena, function, ATTR_Stability, "Immutable");
    dxl_set_flag(arena, function, ATTR_IsStrict, !(builtin.traits & BUILTIN_ACCEPTS_NULL));
    dxl_set_oid(arena, dxl_add_new(arena, function, DXL_ResultType), ATTR_Mdid, call.type);
    vector_push(arena, &reader->functions.metadata, function);
    return call;
}

/* `arm` is the first CASEWHEN that is left. */
static Typed read_case(KeyReader *reader, const char *node, const char *arm)
{
    Arena *arena = &reader->table->arena;

    if (*arm != '{')
        return read_node(reader, field(node, "defresult"));
    gpos_check_stack(arena->task);

    Typed choice = { dxl_new(arena, DXL_If), number_field(node, "casetype") };
    dxl_set_oid(arena, choice.node, ATTR_TypeMdid, choice.type);
    dxl_add(arena, choice.node, read_node(reader, field(arm, "expr")).node);
    dxl_add(arena, choice.node, read_node(reader, field(arm, "result")).node);
    dxl_add(arena, choice.node, read_case(reader, node, skip(arm) + 1).node);
    return choice;
}

static Typed read_node(KeyReader *reader, const char *node)
{
    gpos_check_stack(reader->table->arena.task);
    if (is_a(node, "VAR"))
        return read_variable(reader, node);
    if (is_a(node, "CONST"))
        return read_constant(reader, node);
    if (is_a(node, "OPEXPR"))
        return read_operator(reader, node);
    if (is_a(node, "FUNCEXPR"))
        return read_function(reader, node);
    if (is_a(node, "COLLATEEXPR"))
        return read_node(reader, field(node, "arg"));
    if (is_a(node, "RELABELTYPE") || is_a(node, "COERCEVIAIO"))
        return read_parent(reader, node, is_a(node, "RELABELTYPE") ? DXL_Cast : DXL_CoerceViaIO,
                           number_field(node, "resulttype"), NULL);
    if (is_a(node, "COALESCEEXPR"))
        return read_parent(reader, node, DXL_Coalesce, number_field(node, "coalescetype"), NULL);
    if (is_a(node, "NULLTEST") && *field(node, "argisrow") == 'f')
        return read_parent(reader, node, number_field(node, "nulltesttype") ? DXL_IsNotNull : DXL_IsNull,
                           TYPE_BOOL, NULL);
    if (is_a(node, "BOOLEXPR")) {
        char connective = *field(node, "boolop");

        return read_parent(reader, node,
                           connective == 'a'   ? DXL_And
                           : connective == 'o' ? DXL_Or
                                               : DXL_Not,
                           TYPE_BOOL, NULL);
    }
    if (is_a(node, "CASEEXPR") && *field(node, "arg") != '{')
        return read_case(reader, node, field(node, "args") + 1);
    refuse(reader, arena_printf(&reader->table->arena, "an expression of the kind %.*s",
                                (int)strcspn(node + 1, " }"), node + 1));
}

PartitionKey key_read_expression(KeyReader *reader, const char **text)
{
    const char *node = *text + strcspn(*text, "{");
    Typed expression = read_node(reader, node);

    *text = skip(node);
    return (PartitionKey){ .type = expression.type, .expression = expression.node };
}
