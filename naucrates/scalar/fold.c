/* The values of expressions that read no row. */
#include "naucrates/scalar/call.h"
#include "naucrates/scalar/compiled.h"
#include "naucrates/scalar/dxl.h"
#include "naucrates/scalar/ranges.h"

/* Bytes. They keep repeat('x', 1e9) from being computed, or put into a plan, while planning. */
static const size_t FOLDING_MEMORY = (size_t)32 << 20;
static const size_t FOLDING_STACK = (size_t)256 << 10;
static const size_t LONGEST_FOLDED_STRING = (size_t)64 << 10;

typedef struct Folding {
    const CompiledScalar *compiled;
    Arena *scratch;
    Arena *result_arena;
    SqlValue value;
} Folding;

static void evaluate(void *argument)
{
    Folding *folding = argument;
    folding->value = scalar_eval(folding->compiled, &(EvalContext){ .scratch = folding->scratch });
}

static void keep(void *argument)
{
    Folding *folding = argument;
    folding->value = datum_copy(folding->result_arena, folding->value);
}

static bool fold_by_host(ScalarPool *pool, const Scalar *scalar, SqlValue *value)
{
    const MdEvaluator *host = md_evaluator(pool->catalog);
    const DxlNode *constant =
        host ? host->evaluate(host->context, scalar_to_dxl(&(ScalarWriter){ pool, host->dialect }, scalar))
             : NULL;

    if (!constant)
        return false;
    *value = datum_from_dxl(pool->arena, constant);
    if (value->type != scalar->type)
        gpos_raise(pool->arena->task, ERROR_INPUT,
                   "the host computed a value of type %u, where type %u was wanted", value->type,
                   scalar->type);
    return true;
}

static bool fold(ScalarPool *pool, const Scalar *scalar, SqlValue *value)
{
    Task task = { .memory_limit = FOLDING_MEMORY, .stack_limit = FOLDING_STACK };
    Arena scratch = { .task = &task };
    Folding folding = { compile_for_folding(pool, scalar), &scratch, pool->arena };
    Error error;

    if (!folding.compiled)
        return fold_by_host(pool, scalar, value);

    bool folded =
        gpos_try(&task, evaluate, &folding, &error) &&
        (folding.value.kind != DATUM_STRING || folding.value.bytes->length <= LONGEST_FOLDED_STRING);
    bool kept = !folded || !scratch.size || gpos_try(pool->arena->task, keep, &folding, &error);

    arena_release(&scratch);
    if (!kept)
        gpos_rethrow(pool->arena->task, &error);
    if (folded)
        *value = datum_is_null(folding.value) ? datum_null(scalar->type) : folding.value;
    return folded;
}

/* An IN list may be too long to go through the compiler. */
static bool fold_array(ScalarPool *pool, const Scalar *array, SqlValue *value)
{
    SqlValue *items = ARENA_ARRAY(pool->arena, SqlValue, array->count);

    for (uint32_t i = 0; i < array->count; i++)
        if (!scalar_constant_value(pool, array->args[i], &items[i]))
            return false;
    *value = datum_array(pool->arena, array->type, call_element_type(array), items, array->count);
    return true;
}

bool scalar_constant_value(ScalarPool *pool, const Scalar *scalar, SqlValue *value)
{
    if (scalar->kind == SCALAR_CONST) {
        *value = scalar->value;
        return true;
    }
    if (!scalar_may_be_constant(scalar))
        return false;
    gpos_check_stack(pool->arena->task);
    return scalar->kind == SCALAR_ARRAY && !scalar->number ? fold_array(pool, scalar, value)
                                                           : fold(pool, scalar, value);
}

bool scalar_array_elements(ScalarPool *pool, const Scalar *array, ScalarList *elements)
{
    SqlValue value;

    if (array->kind == SCALAR_ARRAY && !array->number) {
        *elements = (ScalarList){ (const Scalar **)array->args, array->count, 0 };
        return true;
    }
    if (!scalar_constant_value(pool, array, &value) || value.kind != DATUM_ARRAY)
        return false;
    *elements =
        (ScalarList){ ARENA_ARRAY(pool->arena, const Scalar *, value.array->count), value.array->count, 0 };
    for (uint32_t i = 0; i < elements->count; i++)
        elements->items[i] = scalar_const(pool, value.array->items[i]);
    return true;
}
