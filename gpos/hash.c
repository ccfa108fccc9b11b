#include "gpos/hash.h"

enum { FIRST_CAPACITY = 32 };

uint32_t hash_mix_bytes(uint32_t hash, const void *bytes, size_t length)
{
    const char *next = bytes;
    uint64_t word = 0;

    hash = hash_mix(hash, length);
    for (; length >= sizeof word; next += sizeof word, length -= sizeof word) {
        memcpy(&word, next, sizeof word);
        hash = hash_mix(hash, word);
    }
    if (length)
        memcpy(&word, next, length);
    return hash_mix(hash, word);
}

static void place(HashSet *set, HashSlot slot)
{
    uint32_t i = slot.hash;

    while (set->slots[i & (set->capacity - 1)].item)
        i++;
    set->slots[i & (set->capacity - 1)] = slot;
}

static void grow(Arena *arena, HashSet *set)
{
    HashSet grown = { .capacity = set->capacity ? 2 * set->capacity : FIRST_CAPACITY, .count = set->count };

    if (!grown.capacity)
        gpos_raise(arena->task, ERROR_LIMIT, "a hash table has more than a billion items");
    grown.slots = ARENA_ARRAY(arena, HashSlot, grown.capacity);
    for (uint32_t i = 0; i < set->capacity; i++)
        if (set->slots[i].item)
            place(&grown, set->slots[i]);
    *set = grown;
}

void hash_set_add(Arena *arena, HashSet *set, uint32_t hash, void *item)
{
    if (set->count >= set->capacity / 2)
        grow(arena, set);
    place(set, (HashSlot){ hash, item });
    set->count++;
}
