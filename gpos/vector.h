/* A growable array in an arena. A zeroed vector is empty. */
#pragma once

#include "gpos/arena.h"

#define VECTOR(Type)       \
    struct {               \
        Type *items;       \
        uint32_t count;    \
        uint32_t capacity; \
    }

/* A vector that borrows its items has capacity 0, so its first push copies them. */
static inline void *vector_grow(Arena *arena, const void *items, uint32_t count, uint32_t *capacity,
                                size_t item_size)
{
    if (count > UINT32_MAX / 2)
        gpos_raise(arena->task, ERROR_LIMIT, "a list has more than two billion items");
    *capacity = count < 2 ? 4 : 2 * count;

    void *grown = arena_alloc(arena, *capacity * item_size);
    return count ? memcpy(grown, items, count * item_size) : grown;
}

#define vector_push(arena, vector, ...)                                                                      \
    do {                                                                                                     \
        __typeof__(*(vector)->items) pushed_ = (__VA_ARGS__);                                                \
        if ((vector)->count >= (vector)->capacity)                                                           \
            (vector)->items =                                                                                \
                vector_grow((arena), (vector)->items, (vector)->count, &(vector)->capacity, sizeof pushed_); \
        (vector)->items[(vector)->count++] = pushed_;                                                        \
    } while (0)
