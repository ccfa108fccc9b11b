/* Hashing, and a hash set of pointers in an arena: the base of all interning. */
#pragma once

#include "gpos/arena.h"

static inline uint32_t hash_mix(uint32_t hash, uint64_t value)
{
    uint64_t mixed = (value ^ value >> 32 ^ (uint64_t)hash << 17) * 0x9e3779b97f4a7c15U + hash;
    return (uint32_t)(mixed >> 32 ^ mixed >> 11);
}

uint32_t hash_mix_bytes(uint32_t hash, const void *bytes, size_t length);

typedef struct HashSlot {
    uint32_t hash;
    void *item;
} HashSlot;

/* A zeroed HashSet is empty. */
typedef struct HashSet {
    HashSlot *slots;
    uint32_t capacity; /* a power of two */
    uint32_t count;
} HashSet;

typedef bool HashMatch(const void *item, const void *key);

/* The item with this hash that matches the key, or NULL. */
static inline void *hash_set_find(const HashSet *set, uint32_t hash, HashMatch *matches, const void *key)
{
    if (!set->count)
        return NULL;
    for (uint32_t i = hash;; i++) {
        const HashSlot *slot = &set->slots[i & (set->capacity - 1)];

        if (!slot->item || (slot->hash == hash && matches(slot->item, key)))
            return slot->item;
    }
}

/* Adds an item, which is not NULL and not yet in the set. */
void hash_set_add(Arena *arena, HashSet *set, uint32_t hash, void *item);
