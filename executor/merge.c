#include "executor/merge.h"

static bool precedes(const Merge *merge, uint32_t a, uint32_t b)
{
    return rows_compare(merge->ordering, merge->heap[a].row, merge->heap[b].row) < 0;
}

static void sift_down(Merge *merge, uint32_t parent)
{
    for (uint32_t child; (child = 2 * parent + 1) < merge->live; parent = child) {
        child += child + 1 < merge->live && precedes(merge, child + 1, child);
        if (!precedes(merge, child, parent))
            return;

        MergeHead lesser = merge->heap[child];
        merge->heap[child] = merge->heap[parent];
        merge->heap[parent] = lesser;
    }
}

void merge_start(Merge *merge, Cursor *cursor, MergeReader *read, uint32_t source_count, Ordering ordering)
{
    MergeHead *heap = merge->heap ? merge->heap : ARENA_ARRAY(&cursor->store, MergeHead, source_count);

    *merge = (Merge){ cursor, read, ordering, heap };
    for (uint32_t source = 0; source < source_count; source++) {
        const SqlValue *row = read(cursor, source);

        if (row)
            heap[merge->live++] = (MergeHead){ row, source };
    }
    for (uint32_t i = merge->live / 2; i--;)
        sift_down(merge, i);
}

const SqlValue *merge_next(Merge *merge)
{
    MergeHead *top = merge->heap;

    if (merge->top_is_used && merge->live) {
        top->row = merge->read(merge->cursor, top->source);
        if (!top->row)
            *top = merge->heap[--merge->live];
        sift_down(merge, 0);
    }
    merge->top_is_used = true;
    return merge->live ? top->row : NULL;
}
