#include "tools/command/outline.h"

/* Cells of the table that aligns two outlines. Past it, all lines are shown as replaced. */
enum { LARGEST_ALIGNMENT = 4 << 20 };

Strings outline_of_description(Arena *arena, const PlanDescription *description)
{
    Strings lines = { 0 };

    for (uint32_t i = 0; i < description->operators.count; i++) {
        const PlanOperator *op = description->operators.items[i];
        Text line = { .arena = arena };

        text_printf(&line, "%*s%s", (int)op->depth, "", op->name);
        if (op->index)
            append_printable(&line, arena_printf(arena, " using %s", op->index));
        if (op->relation)
            append_printable(&line, arena_printf(arena, " on %s", op->relation));
        vector_push(arena, &lines, line.bytes);
    }
    return lines;
}

bool outline_equal(Strings before, Strings after)
{
    for (uint32_t i = 0; before.count == after.count && i < before.count; i++) {
        if (strcmp(before.items[i], after.items[i]) != 0)
            return false;
    }
    return before.count == after.count;
}

static const char *unindented(const char *line)
{
    return line + strspn(line, " ");
}

typedef struct Tally {
    const char *name;
    int change;
} Tally;

static int compare_tallies(const void *a, const void *b)
{
    return strcmp(((const Tally *)a)->name, ((const Tally *)b)->name);
}

void outline_append_summary(Text *out, Strings before, Strings after)
{
    uint32_t count = before.count + after.count;
    Tally *tallies = ARENA_ARRAY(out->arena, Tally, count);
    size_t start = out->length;
    int change = 0;

    for (uint32_t i = 0; i < count; i++)
        tallies[i] = i < before.count ? (Tally){ unindented(before.items[i]), -1 }
                                      : (Tally){ unindented(after.items[i - before.count]), 1 };
    qsort(tallies, count, sizeof *tallies, compare_tallies);
    for (uint32_t i = 0; i < count; i++) {
        change += tallies[i].change;
        if (change && (i + 1 == count || compare_tallies(&tallies[i], &tallies[i + 1]) != 0)) {
            text_printf(out, "%s%+d ", out->length > start ? ", " : "", change);
            append_printable(out, tallies[i].name);
            change = 0;
        }
    }
    if (out->length == start)
        text_append(out, "the same operators, rearranged");
}

/* Indentation is ignored, or one new operator would change every line below it. */
static bool lines_match(const char *a, const char *b)
{
    return strcmp(unindented(a), unindented(b)) == 0;
}

/* Cell (i, j) is the length of the longest common subsequence of the lines from i and from j on. */
static const uint32_t *align(Arena *arena, Strings before, Strings after)
{
    size_t width = (size_t)after.count + 1;

    if ((before.count + 1) * width > LARGEST_ALIGNMENT)
        return NULL;

    uint32_t *common = ARENA_ARRAY(arena, uint32_t, (before.count + 1) * width);
    for (size_t i = before.count; i-- > 0;) {
        for (size_t j = after.count; j-- > 0;) {
            uint32_t *cell = &common[i * width + j];
            *cell = lines_match(before.items[i], after.items[j]) ? cell[width + 1] + 1
                                                                 : MAX(cell[width], cell[1]);
        }
    }
    return common;
}

static void append_marked(Text *out, char mark, const char *line)
{
    text_printf(out, "  %c ", mark);
    append_printable(out, line);
    text_append_char(out, '\n');
}

void outline_append_diff(Text *out, Strings before, Strings after)
{
    const uint32_t *common = align(out->arena, before, after);
    size_t width = (size_t)after.count + 1;

    for (size_t i = 0, j = 0; i < before.count || j < after.count;) {
        bool has_both = i < before.count && j < after.count;

        if (has_both && lines_match(before.items[i], after.items[j])) {
            append_marked(out, ' ', after.items[j++]);
            i++;
        } else if (has_both ? !common || common[(i + 1) * width + j] >= common[i * width + j + 1]
                            : i < before.count) {
            append_marked(out, '-', before.items[i++]);
        } else {
            append_marked(out, '+', after.items[j++]);
        }
    }
}
