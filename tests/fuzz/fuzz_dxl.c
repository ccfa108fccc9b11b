/* Any bytes are either refused or read, and what is read is written in a form that reads the same. */
#include "naucrates/dxl/reader.h"
#include "naucrates/dxl/writer.h"
#include "naucrates/md/provider.h"
#include "tests/fuzz/target.h"

typedef struct Rereading {
    Text first, second;
} Rereading;

static void reread(void *argument)
{
    Rereading *texts = argument;

    dxl_write_element(&texts->second, dxl_read(texts->second.arena, NULL, texts->first.bytes,
                                               texts->first.length, DXL_DEFER_DEFECTS));
}

static void read_and_write(Arena *arena, Bytestring input)
{
    const DxlNode *tree = dxl_read(arena, "input", input.bytes, input.length, DXL_DEFER_DEFECTS);
    Rereading texts = { { arena }, { arena } };
    Minidump dump = { 0 };
    Error error;

    dxl_write_element(&texts.first, tree);
    if (!gpos_try(arena->task, reread, &texts, &error))
        target_fail("what was written cannot be read", error.message);
    if (strcmp(texts.first.bytes, texts.second.bytes) != 0)
        target_fail("what was written reads differently", texts.first.bytes);
    minidump_add(arena, &dump, tree);
    md_provider_of_minidump(arena, &dump);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    return target_run(read_and_write, data, size);
}
