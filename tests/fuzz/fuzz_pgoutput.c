/* Replication messages, each after its length in two bytes, applied to a routed table with a key and to a
 * plain one without. The tables' counts must match their rows, and all memory must be given back. */
#include "tests/fuzz/target.h"
#include "tools/mirror/replica.h"
#include "tools/mirror/shape.h"

enum { SEGMENTS = 3, MEMORY_LIMIT = 16 << 20 };

#define COLUMN(name, type) "{'name':'" name "','type':" #type ",'declared_type':" #type ",'is_implied':true}"
#define COLUMNS "'columns':[" COLUMN("id", 23) "," COLUMN("note", 25) "," COLUMN("prices", 1231) "]"
#define PART(oid, rest) "{'oid':" #oid ",'name':'t','bare_name':'t','is_logged':true," rest "}"

/* clang-format off */
static const char *const DESCRIPTIONS[] = {
    "{'via_root':true," COLUMNS ",'parts':["
        PART(1, "'strategy':'r','keys':[{'column':'id','is_default_order':true}]") ","
        PART(3, "'depth':1,'identity':['id'],'bounds':'FOR VALUES FROM (0) TO (5)'") ","
        PART(4, "'depth':1,'identity':['note'],'bounds':'FOR VALUES FROM (5) TO (50)'") "]}",
    "{" COLUMNS ",'parts':[" PART(2, "'is_full':true") "]}",
};
/* clang-format on */

typedef struct Trial {
    Replica replica;
    Bytestring input;
} Trial;

static void run_trial(void *argument)
{
    Trial *trial = argument;
    Replica *replica = &trial->replica;
    const uint8_t *next = (const uint8_t *)trial->input.bytes;

    for (size_t i = 0; i < COUNT_OF(DESCRIPTIONS); i++) {
        g_autofree char *text = g_strdelimit(g_strdup(DESCRIPTIONS[i]), "'", '"');
        json_t *description = json_loads(text, 0, NULL);
        MirrorTable *table = table_new(replica->scratch.task, i + 1);

        table->segment_count = SEGMENTS;
        table->state = TABLE_READY;
        shape_build(table, description, NULL, NULL);
        json_decref(description);
        g_ptr_array_add(replica->tables, table);
    }
    replica_index_tables(replica);
    for (size_t rest = trial->input.length; rest >= 2;) {
        Span bytes = { (const char *)next + 2, MIN((size_t)(next[0] << 8 | next[1]), rest - 2) };
        Envelope envelope = pgoutput_unwrap(replica->scratch.task, bytes);

        if (envelope.message.bytes) {
            Message message = replica_decode(replica, envelope.message);

            replica_apply(replica, &message, envelope.message);
        }
        next += 2 + bytes.length;
        rest -= 2 + bytes.length;
    }
}

static void check_leaf(Leaf *leaf)
{
    GHashTableIter each;
    uint64_t counts[SEGMENTS] = { 0 };

    if (leaf->rows)
        g_hash_table_iter_init(&each, leaf->rows);
    for (void *row; leaf->rows && g_hash_table_iter_next(&each, &row, NULL);) {
        counts[((Row *)row)->segment] += ((Row *)row)->copies;
        if (leaf_find_row(leaf, row) != row)
            target_fail("a row is lost", leaf->name);
    }
    if (memcmp(counts, leaf->counts, sizeof counts) != 0)
        target_fail("the counts are wrong", leaf->name);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Task task = { .memory_limit = MEMORY_LIMIT };
    Trial trial = { .input = { (const char *)data, size } };
    Error error;

    replica_open(&trial.replica, &task);
    if (!gpos_try(&task, run_trial, &trial, &error) &&
        (error.kind == ERROR_INTERNAL || trial.replica.tables->len < COUNT_OF(DESCRIPTIONS)))
        target_fail("internal error", error.message);
    for (unsigned i = 0; i < trial.replica.tables->len; i++) {
        MirrorTable *table = trial.replica.tables->pdata[i];

        for (uint32_t leaf = 0; leaf < table->leaves.count; leaf++)
            check_leaf(&table->leaves.items[leaf]);
    }
    replica_close(&trial.replica);
    if (task.memory_used)
        target_fail("memory is still charged", "");
    return 0;
}
