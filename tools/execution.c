#include "tools/execution.h"

#include "executor/load.h"

#include <glib.h>

/* 0 when the plan does not use it. */
static Oid parameter_type(Task *task, const DxlNode *node, uint32_t number)
{
    Oid type =
        node->tag == DXL_ExtParam && dxl_int(node, ATTR_ParamId) == number ? dxl_oid(node, ATTR_TypeMdid) : 0;

    gpos_check_stack(task);
    for (uint32_t i = 0; !type && i < node->children.count; i++)
        type = parameter_type(task, dxl_child(node, i), number);
    return type;
}

RunOptions execution_options(Arena *arena, const DxlNode *plan, char **texts)
{
    uint32_t count = texts ? g_strv_length(texts) : 0;
    SqlValue *parameters = ARENA_ARRAY(arena, SqlValue, count);

    for (uint32_t i = 0; i < count; i++) {
        Oid type = parameter_type(arena->task, plan, i + 1);

        if (type)
            parameters[i] = strcmp(texts[i], "\\N") == 0
                                ? datum_null(type)
                                : datum_parse(arena, type, -1, texts[i], strlen(texts[i]));
    }
    return (RunOptions){ .parameters = parameters, .parameter_count = count };
}

void execution_append_rows(Text *out, const RunResult *result)
{
    const char **names = ARENA_ARRAY(out->arena, const char *, result->column_count);

    if (result->written) {
        csv_append_table(out, result->written);
        return;
    }
    for (uint32_t i = 0; i < result->column_count; i++)
        names[i] = result->columns[i].name;
    csv_append_names(out, names, result->column_count);
    for (uint32_t i = 0; i < result->rows.count; i++)
        csv_append_values(out, result->rows.items[i], result->column_count);
}
