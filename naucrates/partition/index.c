#include "naucrates/partition/index.h"

#include <stdlib.h>

static int by_low_end(const void *a, const void *b)
{
    const IndexEntry *x = a, *y = b;
    int order = value_range_compare_lows(x->range, y->range);

    return order ? order : (x->child > y->child) - (x->child < y->child);
}

/* `inward` is 1 for a low end and -1 for a high one. False when there is no such integer. */
static bool inclusive_integer(RangeEnd end, Oid type, int inward, int64_t *integer)
{
    if (datum_is_null(end.value)) {
        *integer = inward > 0 ? INT64_MIN : INT64_MAX;
        return true;
    }
    return end.value.type == type && end.value.kind == DATUM_INTEGER &&
           !__builtin_add_overflow(end.value.integer, end.inclusive ? 0 : inward, integer);
}

static const IntegerEntry *as_integers(Arena *arena, const ValueIndex *index)
{
    if (datum_kind_of(index->type) != DATUM_INTEGER || index->overlapping || !index->entries.count)
        return NULL;

    IntegerEntry *integers = ARENA_ARRAY(arena, IntegerEntry, index->entries.count);
    for (uint32_t i = 0; i < index->entries.count; i++) {
        ValueRange range = index->entries.items[i].range;

        if (!inclusive_integer(range.low, index->type, 1, &integers[i].low) ||
            !inclusive_integer(range.high, index->type, -1, &integers[i].high))
            return NULL;
    }
    return integers;
}

static HashSet as_strings(Arena *arena, const ValueIndex *index)
{
    HashSet strings = { 0 };

    for (uint32_t i = 0; i < index->entries.count && !index->overlapping; i++) {
        IndexEntry *entry = &index->entries.items[i];
        SqlValue value = entry->range.low.value;

        if (value.kind != DATUM_STRING || value.type != index->type || !value_range_is_point(entry->range))
            return (HashSet){ 0 };
        hash_set_add(arena, &strings, datum_hash(value), entry);
    }
    return strings;
}

ValueIndex value_index_build(Arena *arena, Oid type, const ValueSet *sets, uint32_t count)
{
    ValueIndex index = { .type = type, .entries = { ARENA_ARRAY(arena, IndexEntry, count), 0, count } };

    for (uint32_t child = 0; child < count; child++) {
        if (sets[child].has_null)
            vector_push(arena, &index.with_null, child);
        if (value_set_has_every_value(sets[child]))
            vector_push(arena, &index.unrestricted, child);
        else
            for (uint32_t i = 0; i < sets[child].count; i++)
                vector_push(arena, &index.entries, (IndexEntry){ sets[child].ranges[i], child });
    }

    IndexEntry *entries = index.entries.items;
    qsort(entries, index.entries.count, sizeof *entries, by_low_end);
    for (uint32_t i = 1; i < index.entries.count; i++) {
        uint32_t farthest = entries[i - 1].farthest;

        if (!index.overlapping && !value_range_compare(entries[farthest].range, entries[i].range))
            index.overlapping = i;
        entries[i].farthest =
            value_range_compare_highs(entries[i].range, entries[farthest].range) > 0 ? i : farthest;
    }
    index.integers = as_integers(arena, &index);
    index.strings = as_strings(arena, &index);
    return index;
}

/* The first entry, from `low` on, that is not wholly below the range along with all before it. */
static uint32_t first_reaching(const ValueIndex *index, uint32_t low, ValueRange range)
{
    const IndexEntry *entries = index->entries.items;

    for (uint32_t high = index->entries.count; low < high;) {
        uint32_t middle = low + (high - low) / 2;

        if (value_range_compare(entries[entries[middle].farthest].range, range) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool find_integer(const ValueIndex *index, int64_t value, uint32_t *hint)
{
    const IntegerEntry *entry = index->integers;

    if (*hint < index->entries.count && entry[*hint].low <= value && value <= entry[*hint].high)
        return true;
    for (uint32_t count = index->entries.count; count > 1; count -= count / 2)
        entry += entry[count / 2].low <= value ? count / 2 : 0;
    *hint = (uint32_t)(entry - index->integers);
    return entry->low <= value && value <= entry->high;
}

/* Negative when the value lies below the range, positive when above, and 0 when in it. */
static int side_of(SqlValue value, const ValueRange *range)
{
    int order = datum_is_null(range->low.value) ? 1 : datum_compare(value, range->low.value);

    if (order <= 0)
        return order || !range->low.inclusive ? -1 : 0;
    order = datum_is_null(range->high.value) ? -1 : datum_compare(value, range->high.value);
    return order > 0 || (!order && !range->high.inclusive);
}

static bool has_string(const void *entry, const void *string)
{
    return !datum_compare(((const IndexEntry *)entry)->range.low.value, *(const SqlValue *)string);
}

static bool find_value(const ValueIndex *index, SqlValue value, uint32_t *hint)
{
    const IndexEntry *entries = index->entries.items;
    uint32_t low = 0, high = index->entries.count;

    if (index->strings.count && value.type == index->type) {
        const IndexEntry *entry = hash_set_find(&index->strings, datum_hash(value), has_string, &value);

        *hint = entry ? (uint32_t)(entry - entries) : NO_CHILD;
        return entry;
    }
    if (index->overlapping) {
        *hint = first_reaching(index, 0, (ValueRange){ { value, true }, { value, true } });
        return *hint < high && !side_of(value, &entries[*hint].range);
    }
    for (*hint = *hint < high ? *hint : high / 2; low < high; *hint = low + (high - low) / 2) {
        int side = side_of(value, &entries[*hint].range);

        if (!side)
            return true;
        if (side > 0)
            low = *hint + 1;
        else
            high = *hint;
    }
    return false;
}

uint32_t value_index_find(const ValueIndex *index, SqlValue value, uint32_t *hint)
{
    if (datum_is_null(value))
        return index->with_null.count ? index->with_null.items[0] : NO_CHILD;
    if (index->integers && value.type == index->type ? find_integer(index, value.integer, hint)
                                                     : find_value(index, value, hint))
        return index->entries.items[*hint].child;
    return index->unrestricted.count ? index->unrestricted.items[0] : NO_CHILD;
}

static void mark(uint64_t *words, uint32_t child)
{
    words[child / 64] |= (uint64_t)1 << child % 64;
}

Bitset value_index_search(Arena *arena, const ValueIndex *index, uint32_t child_count, ValueSet values)
{
    const IndexEntry *entries = index->entries.items;
    size_t word_count = child_count / 64 + 1;
    uint64_t *words = ARENA_ARRAY(arena, uint64_t, word_count);
    uint32_t next = 0;

    for (uint32_t i = 0; values.has_null && i < index->with_null.count; i++)
        mark(words, index->with_null.items[i]);
    for (uint32_t i = 0; values.count && i < index->unrestricted.count; i++)
        mark(words, index->unrestricted.items[i]);
    /* An entry that begins before this range ends and lies below it also lies below all later ranges. */
    for (uint32_t i = 0; i < values.count; i++) {
        for (next = first_reaching(index, next, values.ranges[i]); next < index->entries.count; next++) {
            int order = value_range_compare(entries[next].range, values.ranges[i]);

            if (order > 0)
                break;
            if (!order)
                mark(words, entries[next].child);
        }
    }
    return bitset_from_words(arena, words, word_count);
}
