/* The mirrored tables, and the stream's messages applied to them. Nothing here waits or talks to the
 * publisher. */
#pragma once

#include "tools/mirror/table.h"

typedef struct Spool Spool;

typedef struct Replica {
    Arena scratch;       /* for one message */
    GPtrArray *tables;   /* MirrorTable */
    GHashTable *targets; /* by oid: where the changes to a relation go */
    GHashTable *sources; /* by oid: the columns of its last Relation message */
    GHashTable *spools;  /* by xid: the streamed transactions that have not ended */
    Spool *open_spool;   /* between a Stream Start and its Stop */
    bool in_transaction; /* between a Begin and its Commit */
    Lsn commit_start;    /* of the transaction being applied */
    Lsn position;        /* every transaction that ends by here has been applied */
    bool wants_copy;     /* the stream could not tell what became of some table */
    uint64_t transactions, changes;

    void (*breathe)(void *context); /* called now and then in a long transaction; may be NULL */
    void *context;
} Replica;

void replica_open(Replica *replica, Task *task);
/* Accepts a zeroed one. */
void replica_close(Replica *replica);

/* Call it when tables have been added, dropped or given their shapes. */
void replica_index_tables(Replica *replica);

/* The message lasts until the next is decoded. */
Message replica_decode(Replica *replica, Span bytes);
/* A change that does not fit its table leaves that table to be copied again. A message that breaks the
 * protocol raises ERROR_INPUT. */
void replica_apply(Replica *replica, const Message *message, Span bytes);
