/* Each line is a hint on one of the project's queries: a letter for its kind, then its attributes, with "|"
 * between them. No hint may change the rows. */
#include "naucrates/dxl/grammar.h"
#include "tests/fuzz/target.h"

static const struct {
    char letter;
    DxlTag tag;
    uint32_t count;
    DxlKey keys[3];
} kinds[] = {
    { 'S', DXL_ScanHint, 3, { ATTR_Alias, ATTR_OperatorName, ATTR_IndexName } },
    { 'R', DXL_RowHint, 3, { ATTR_Alias, ATTR_Rows, ATTR_Kind } },
    { 'L', DXL_JoinHint, 1, { ATTR_Leading } },
    { 'J', DXL_JoinTypeHint, 2, { ATTR_Alias, ATTR_JoinType } },
};

static void add_hint(Arena *arena, DxlNode *hints, const char *line)
{
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        DxlNode *hint = *line == kinds[i].letter ? dxl_add_new(arena, hints, kinds[i].tag) : NULL;
        const char *next = line + 1;

        for (uint32_t j = 0; hint && j < kinds[i].count && *next == '|'; j++) {
            size_t length = strcspn(++next, "|\n");

            dxl_set(arena, hint, dxl_read_attribute(arena, hint, kinds[i].keys[j], next, length));
            next += length;
        }
    }
}

static void plan_with_hints(Arena *arena, Bytestring input)
{
    DxlNode *hints = dxl_new(arena, DXL_PlanHint);
    Minidump dump = { 0 };

    for (const char *line = arena_strndup(arena, input.bytes, input.length); *line; line += *line == '\n') {
        add_hint(arena, hints, line);
        line += strcspn(line, "\n");
    }
    dxl_validate(arena->task, hints);
    minidump_add_file(arena, &dump, SOURCE_ROOT "/data/minidumps/top_customers.mdp");
    minidump_add(arena, &dump, hints);
    target_plan_and_verify(arena, &dump, true);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    return target_run(plan_with_hints, data, size);
}
