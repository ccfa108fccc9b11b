#include "gpos/bitset.h"

#include "gpos/hash.h"

static BitsetTail *copy_tail(Arena *arena, const BitsetTail *tail, uint64_t count)
{
    BitsetTail *copy = arena_alloc(arena, sizeof *copy + count * sizeof(uint64_t));

    copy->first = 0;
    copy->count = (uint32_t)count;
    for (uint64_t i = 0; i < count; i++)
        copy->words[i] = tail && i < tail->count ? tail->words[i] : 0;
    return copy;
}

static const BitsetTail *trim(BitsetTail *tail)
{
    while (tail->count && !tail->words[tail->count - 1])
        tail->count--;
    while (tail->first < tail->count && !tail->words[tail->first])
        tail->first++;
    return tail->count ? tail : NULL;
}

const BitsetTail *bitset_tail_add(Arena *arena, const BitsetTail *tail, uint32_t member)
{
    uint64_t count = member / 64;
    BitsetTail *result = copy_tail(arena, tail, tail && tail->count > count ? tail->count : count);

    result->words[count - 1] |= (uint64_t)1 << member % 64;
    return trim(result);
}

const BitsetTail *bitset_tail_union(Arena *arena, const BitsetTail *a, const BitsetTail *b)
{
    const BitsetTail *longer = a->count >= b->count ? a : b;
    const BitsetTail *shorter = longer == a ? b : a;

    if (bitset_tail_is_subset(shorter, longer))
        return longer;

    BitsetTail *result = copy_tail(arena, longer, longer->count);
    for (uint64_t i = 0; i < shorter->count; i++)
        result->words[i] |= shorter->words[i];
    return trim(result);
}

const BitsetTail *bitset_tail_mask(Arena *arena, const BitsetTail *a, const BitsetTail *b, bool keep_b)
{
    if (!bitset_tail_overlaps(a, b))
        return keep_b ? NULL : a;
    if (bitset_tail_is_subset(a, b))
        return keep_b ? a : NULL;

    uint64_t shared = a->count < b->count ? a->count : b->count;
    BitsetTail *result = copy_tail(arena, a, keep_b ? shared : a->count);
    for (uint64_t i = 0; i < shared; i++)
        result->words[i] &= keep_b ? b->words[i] : ~b->words[i];
    return trim(result);
}

bool bitset_tail_overlaps(const BitsetTail *a, const BitsetTail *b)
{
    for (uint64_t i = a->first > b->first ? a->first : b->first; i < a->count && i < b->count; i++)
        if (a->words[i] & b->words[i])
            return true;
    return false;
}

bool bitset_tail_is_subset(const BitsetTail *a, const BitsetTail *b)
{
    if (a->count > b->count || a->first < b->first)
        return false;
    for (uint64_t i = a->count; i-- > a->first;)
        if (a->words[i] & ~b->words[i])
            return false;
    return true;
}

uint32_t bitset_tail_next(const BitsetTail *tail, uint32_t from)
{
    if (from / 64 <= tail->first)
        from = (tail->first + 1) * 64;
    for (uint32_t word = from / 64; word <= tail->count; word++, from = word * 64) {
        uint64_t rest = tail->words[word - 1] >> from % 64;

        if (rest)
            return from + (uint32_t)__builtin_ctzll(rest);
    }
    return BITSET_END;
}

Bitset bitset_from_words(Arena *arena, const uint64_t *words, size_t count)
{
    if (count < 2)
        return (Bitset){ count ? words[0] : 0, NULL };

    BitsetTail *tail = copy_tail(arena, NULL, count - 1);
    memcpy(tail->words, words + 1, (count - 1) * sizeof *words);
    return (Bitset){ words[0], trim(tail) };
}

Bitset bitset_from_members(Arena *arena, const uint32_t *members, size_t count)
{
    uint32_t greatest = 0;
    uint64_t head = 0;

    for (size_t i = 0; i < count; i++)
        greatest = members[i] > greatest ? members[i] : greatest;

    BitsetTail *tail = greatest < 64 ? NULL : copy_tail(arena, NULL, greatest / 64);
    for (size_t i = 0; i < count; i++) {
        uint64_t *word = members[i] < 64 ? &head : &tail->words[members[i] / 64 - 1];
        *word |= (uint64_t)1 << members[i] % 64;
    }
    return (Bitset){ head, tail ? trim(tail) : NULL };
}

Bitset bitset_first(Arena *arena, uint32_t count)
{
    if (count < 64)
        return (Bitset){ ((uint64_t)1 << count) - 1, NULL };

    BitsetTail *tail = copy_tail(arena, NULL, count / 64);
    memset(tail->words, 0xff, tail->count * sizeof(uint64_t));
    tail->words[tail->count - 1] = ((uint64_t)1 << count % 64) - 1;
    return (Bitset){ UINT64_MAX, trim(tail) };
}

uint32_t bitset_count(Bitset set)
{
    int count = __builtin_popcountll(set.head);

    for (uint64_t i = set.tail ? set.tail->first : 0; set.tail && i < set.tail->count; i++)
        count += __builtin_popcountll(set.tail->words[i]);
    return (uint32_t)count;
}

uint32_t bitset_hash(Bitset set)
{
    uint32_t hash = hash_mix(0, set.head);

    for (uint64_t i = 0; set.tail && i < set.tail->count; i++)
        hash = hash_mix(hash, set.tail->words[i]);
    return hash;
}
