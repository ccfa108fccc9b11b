#include "tests/scalar/routines.h"

#include "naucrates/datum/builtin.h"
#include "tests/support/test.h"

#include <glib.h>

/* Above every oid that the catalog knows by itself. */
enum { FIRST_MADE_UP_OID = 9000, USER = FIRST_USER_OID };

/* These take any arguments. */
static const Routine listed[] = {
    { "f", USER, TYPE_INT4, .stability = "Immutable", .strict = true },
    { "lax", USER + 1, TYPE_INT4, .stability = "Immutable" },
    { "stable", USER + 2, TYPE_INT4, .stability = "Stable", .strict = true },
    { "volatile", USER + 3, TYPE_INT4, .stability = "Volatile", .strict = true },
    { "several", USER + 4, TYPE_INT4, .stability = "Immutable", .strict = true, .returns_set = true },
    { "~=", USER + 5, TYPE_BOOL, { TYPE_INT4, TYPE_INT4 }, USER + 6, USER + 5, .strict = true },
    { "!~=", USER + 6, TYPE_BOOL, { TYPE_INT4, TYPE_INT4 }, USER + 5, USER + 6, .strict = true },
    { "?=", USER + 7, TYPE_BOOL, { TYPE_INT4, TYPE_INT4 } },
    { "random", 1598, TYPE_FLOAT8, .stability = "Volatile", .strict = true },
    { "count", 2147, TYPE_INT8, .is_aggregate = true },
    { "sum", USER - 1, TYPE_INT8, .is_aggregate = true },
    { "max", 2116, TYPE_INT4, .is_aggregate = true },
};

static const Routine *find_builtin(Routines *routines, const char *name, const Oid *types, uint32_t count)
{
    Builtin builtin = builtin_function(0, name, types, count, 0);
    Routine routine = {
        .name = name,
        .oid = FIRST_MADE_UP_OID + routines->named.count,
        .result = builtin.result,
        .operands = { count ? types[0] : 0, count ? types[count - 1] : 0 },
        .stability = "Immutable",
        .strict = !(builtin.traits & BUILTIN_ACCEPTS_NULL),
        .returns_set = builtin.traits & BUILTIN_RETURNS_SET,
    };

    if (!builtin.body)
        ck_abort_msg("no built-in %s takes these %u arguments", name, count);
    for (uint32_t i = 0; i < routines->named.count; i++) {
        const Routine *known = routines->named.items[i];

        if (strcmp(known->name, name) == 0 && known->operands[0] == routine.operands[0] &&
            known->operands[1] == routine.operands[1])
            return known;
    }
    vector_push(routines->arena, &routines->named, arena_copy(routines->arena, &routine, sizeof routine));
    return routines->named.items[routines->named.count - 1];
}

const Routine *routines_find(Routines *routines, const char *name, const Oid *types, uint32_t count)
{
    for (size_t i = 0; i < COUNT_OF(listed); i++)
        if (strcmp(listed[i].name, name) == 0)
            return &listed[i];
    return find_builtin(routines, name, types, count);
}

static void add_reference(Arena *arena, DxlNode *parent, DxlTag tag, Oid oid)
{
    dxl_set_oid(arena, dxl_add_new(arena, parent, tag), ATTR_Mdid, oid);
}

static const DxlNode *describe(Arena *arena, DxlTag tag, const Routine *routine)
{
    DxlNode *node = dxl_new(arena, tag);

    dxl_set_oid(arena, node, ATTR_Mdid, routine->oid);
    dxl_set_text(arena, node, ATTR_Name, routine->name);
    add_reference(arena, node, DXL_ResultType, routine->result);
    if (tag == DXL_GPDBAgg) {
        add_reference(arena, node, DXL_IntermediateResultType, routine->result);
        return node;
    }
    if (tag == DXL_GPDBFunc) {
        dxl_set_text(arena, node, ATTR_Stability, routine->stability);
        dxl_set_flag(arena, node, ATTR_IsStrict, routine->strict);
        dxl_set_flag(arena, node, ATTR_ReturnsSet, routine->returns_set);
        return node;
    }
    dxl_set_flag(arena, node, ATTR_ReturnsNullOnNullInput, routine->strict);
    add_reference(arena, node, DXL_LeftType, routine->operands[0]);
    add_reference(arena, node, DXL_RightType, routine->operands[1]);
    add_reference(arena, node, DXL_InverseOp, routine->negator);
    add_reference(arena, node, DXL_Commutator, routine->commutator);
    return node;
}

static const DxlNode *fetch(void *context, Arena *arena, DxlTag tag, Mdid mdid)
{
    const Routines *routines = context;

    for (size_t i = 0; i < COUNT_OF(listed) + routines->named.count; i++) {
        const Routine *routine =
            i < COUNT_OF(listed) ? &listed[i] : routines->named.items[i - COUNT_OF(listed)];

        if (routine->oid == mdid.oid && tag == (routine->is_aggregate               ? DXL_GPDBAgg
                                                : g_ascii_isalpha(routine->name[0]) ? DXL_GPDBFunc
                                                                                    : DXL_GPDBScalarOp))
            return describe(arena, tag, routine);
    }
    return routines->others.fetch ? routines->others.fetch(routines->others.context, arena, tag, mdid) : NULL;
}

MdProvider routines_provider(Routines *routines)
{
    return (MdProvider){ fetch, routines };
}
