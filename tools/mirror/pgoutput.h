/* The messages of PostgreSQL's logical replication protocol, version 2, with values as text. */
#pragma once

#include "naucrates/dxl/node.h"

typedef uint64_t Lsn; /* a position in the publisher's log */

typedef enum MessageKind {
    MESSAGE_BEGIN = 'B',
    MESSAGE_COMMIT = 'C',
    MESSAGE_ORIGIN = 'O',
    MESSAGE_RELATION = 'R',
    MESSAGE_TYPE = 'Y',
    MESSAGE_INSERT = 'I',
    MESSAGE_UPDATE = 'U',
    MESSAGE_DELETE = 'D',
    MESSAGE_TRUNCATE = 'T',
    MESSAGE_STREAM_START = 'S',
    MESSAGE_STREAM_STOP = 'E',
    MESSAGE_STREAM_COMMIT = 'c',
    MESSAGE_STREAM_ABORT = 'A',
} MessageKind;

typedef struct Span {
    const char *bytes;
    size_t length;
} Span;

typedef struct Field {
    Span text;      /* its bytes are NULL for SQL's NULL, and when unchanged */
    bool unchanged; /* a TOASTed value that an update left alone */
} Field;

typedef struct Tuple {
    const Field *fields; /* NULL when there is no such tuple */
    uint32_t count;
} Tuple;

typedef struct SentColumn {
    const char *name;
    Oid type;
} SentColumn;

typedef struct Message {
    MessageKind kind;
    uint32_t xid; /* of a stream's transaction; in a stream, of the subtransaction that made the change */
    uint32_t aborted_xid; /* `xid`, or one of its subtransactions */
    Lsn commit_start, commit_end;
    Oid relation;
    Tuple old_row, new_row;
    VECTOR(SentColumn) columns;
    VECTOR(Oid) truncated;
} Message;

/* The message borrows the bytes. A malformed one raises ERROR_INPUT. */
Message pgoutput_decode(Arena *arena, Span bytes, bool in_stream);

/* What the server wraps a message in, or sends to tell how far it has read. */
typedef struct Envelope {
    Span message; /* its bytes are NULL in a keepalive */
    Lsn position; /* of a keepalive: every transaction that ends by here has been sent */
    bool wants_reply;
} Envelope;

Envelope pgoutput_unwrap(Task *task, Span bytes);

enum { FEEDBACK_BYTES = 34 };

/* Tells the server that the log up to `position` is no longer needed. */
void pgoutput_write_feedback(char bytes[FEEDBACK_BYTES], Lsn position, bool wants_reply);
