#include "tests/fuzz/mutation.h"

#include "naucrates/dxl/writer.h"

enum { MOST_MUTATIONS = 4, MOST_ATTEMPTS = 2000 };
/* Columns and buckets outnumber all else, so only one in this many is a candidate. */
enum { THINNING = 8 };

typedef struct Mutating {
    Mutator mutator;
    Bytestring input;
    Mutation *const *mutations;
    size_t count;
    Text output;
} Mutating;

DxlNode *mutator_any_node(Mutator *mutator)
{
    uint32_t first = g_rand_boolean(mutator->random) ? mutator->first_of_query : 0;

    return mutator->nodes.items[first + mutator_below(mutator, mutator->nodes.count - first)];
}

static void list_nodes(Mutator *mutator, const DxlNode *node)
{
    if (node->tag == DXL_Query)
        mutator->first_of_query = mutator->nodes.count;
    if ((node->tag == DXL_Column || node->tag == DXL_StatsBucket) && mutator_below(mutator, THINNING))
        return;
    vector_push(mutator->arena, &mutator->nodes, (DxlNode *)node);
    for (uint32_t i = 0; i < node->children.count; i++)
        list_nodes(mutator, dxl_child(node, i));
}

static void mutate(void *argument)
{
    Mutating *mutating = argument;
    Mutator *mutator = &mutating->mutator;
    Arena *arena = mutator->arena;
    Minidump dump = { 0 };

    minidump_add_text(arena, &dump, NULL, mutating->input.bytes, mutating->input.length);
    dump.plan = NULL;
    dump.comment = NULL;

    const DxlNode *root = dxl_copy(arena, minidump_to_tree(arena, &dump));
    uint32_t wanted = 1 + mutator_below(mutator, MOST_MUTATIONS);
    list_nodes(mutator, root);
    for (uint32_t attempt = 0; wanted && attempt < MOST_ATTEMPTS; attempt++)
        wanted -=
            mutating->mutations[mutator_below(mutator, mutating->count)](mutator, mutator_any_node(mutator));
    dxl_write_document(&mutating->output, root);
}

size_t mutate_minidump(uint8_t *data, size_t size, size_t room, unsigned seed, Mutation *const *mutations,
                       size_t count)
{
    Arena arena = { .task = &(Task){ 0 } };
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    Mutating mutating = { { &arena, random }, { (const char *)data, size }, mutations, count, { &arena } };

    if (gpos_try(arena.task, mutate, &mutating, &(Error){ 0 }) && mutating.output.length <= room) {
        size = mutating.output.length;
        memcpy(data, mutating.output.bytes, size);
    }
    arena_release(&arena);
    return size;
}
