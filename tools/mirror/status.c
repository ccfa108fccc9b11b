/* The mirror's state as JSON. */
#include "tools/mirror/follower.h"

/* Leaves times segments. Past this, a table's leaves give only their totals. */
enum { MOST_COUNTS = 1 << 20 };

static uint64_t count_on(const MirrorTable *table, const Leaf *leaf, uint32_t segment)
{
    return leaf->counts[table->relation.policy == POLICY_REPLICATED ? 0 : segment];
}

static json_t *describe_rows(const MirrorTable *table, const char *name, const Leaf *leaves, uint32_t count,
                             bool by_segment)
{
    json_t *segments = by_segment ? json_array() : NULL;
    uint64_t rows = 0;

    for (uint32_t segment = 0; segment < table->segment_count; segment++) {
        uint64_t here = 0;

        for (uint32_t i = 0; i < count; i++) {
            here += count_on(table, &leaves[i], segment);
            rows += leaves[i].counts[segment];
        }
        if (by_segment)
            json_array_append_new(segments, json_integer((json_int_t)here));
    }
    return json_pack("{so sI so*}", "name", json_of_text(name), "rows", (json_int_t)rows, "segments",
                     segments);
}

static json_t *describe_distribution(const MdRelation *relation)
{
    if (relation->policy != POLICY_HASH)
        return json_string(relation->policy == POLICY_RANDOM ? "random" : "replicated");
    if (!relation->distribution_columns.count)
        return json_null();

    g_autoptr(GString) text = g_string_new("hash(");
    for (uint32_t i = 0; i < relation->distribution_columns.count; i++)
        g_string_append_printf(text, "%s%s", i ? ", " : "",
                               relation->columns[relation->distribution_columns.items[i]].name);
    return json_of_text(g_string_append_c(text, ')')->str);
}

static json_t *describe_table(const MirrorTable *table)
{
    static const char *const states[] = { [TABLE_COPYING] = "copying",
                                          [TABLE_CATCHING_UP] = "catching up",
                                          [TABLE_READY] = "ready",
                                          [TABLE_FAILED] = "failed" };
    json_t *description = describe_rows(table, table->name, table->leaves.items, table->leaves.count, true);
    json_t *leaves = json_array();

    for (uint32_t i = 0; table->is_partitioned && i < table->leaves.count; i++)
        json_array_append_new(
            leaves, describe_rows(table, table->leaves.items[i].name, &table->leaves.items[i], 1,
                                  (uint64_t)table->leaves.count * table->segment_count <= MOST_COUNTS));
    json_object_update_new(description, json_pack("{ss so si so so}", "state", states[table->state], "reason",
                                                  json_of_text(table->problem), "copies",
                                                  (int)table->copy_count, "distribution",
                                                  describe_distribution(&table->relation), "leaves", leaves));
    return description;
}

static json_t *describe_lag(const Mirror *mirror)
{
    Lsn applied = mirror->replica.position, known = MAX(applied, mirror->check.position);

    if (!mirror->current_time)
        return json_null();
    return json_pack("{sI sI so}", "bytes", (json_int_t)(known - applied), "milliseconds",
                     (json_int_t)(g_get_monotonic_time() - mirror->current_time) / 1000, "position",
                     json_sprintf("%X/%X", (uint32_t)(applied >> 32), (uint32_t)applied));
}

json_t *status_describe(const Mirror *mirror)
{
    static const char *const states[] = { [MIRROR_STARTING] = "starting",
                                          [MIRROR_COPYING] = "copying",
                                          [MIRROR_STREAMING] = "streaming",
                                          [MIRROR_RECONNECTING] = "reconnecting",
                                          [MIRROR_STOPPED] = "stopped" };
    const Replica *replica = &mirror->replica;
    json_t *tables = json_array();

    for (unsigned i = 0; replica->tables && i < replica->tables->len; i++)
        json_array_append_new(tables, describe_table(replica->tables->pdata[i]));
    return json_pack(
        "{so ss so si so sI sI sI sI si so}", "publication", json_of_text(mirror->options.publication),
        "state", states[mirror->state], "reason", json_of_text(*mirror->problem ? mirror->problem : NULL),
        "connections", (int)mirror->connections, "lag", describe_lag(mirror), "transactions",
        (json_int_t)replica->transactions, "changes", (json_int_t)replica->changes, "memory",
        (json_int_t)mirror->task.memory_used, "memory_limit", (json_int_t)mirror->options.memory_limit,
        "segments", (int)mirror->options.segment_count, "tables", tables);
}

json_t *mirror_status(Mirror *mirror, Session *session)
{
    Wish wish = { WISH_STATUS };

    if (!mailbox_ask(&mirror->mailbox, &session->task, &wish))
        gpos_raise(&session->task, ERROR_CANCELLED, "the mirror did not answer");
    return json_session_value(session, wish.status);
}
