#include "tools/mirror/pgoutput.h"

#include <glib.h>

enum { BYTE = 1, INT16 = 2, INT32 = 4, INT64 = 8 };

/* Microseconds from 1970 to 2000. */
static const int64_t POSTGRES_EPOCH = INT64_C(946684800000000);

typedef struct Reader {
    Task *task;
    Span rest;
} Reader;

static _Noreturn void malformed(const Reader *reader, const char *fault)
{
    gpos_raise(reader->task, ERROR_INPUT, "a replication message %s", fault);
}

static Span take(Reader *reader, size_t length)
{
    if (length > reader->rest.length)
        malformed(reader, "ends too early");
    reader->rest = (Span){ reader->rest.bytes + length, reader->rest.length - length };
    return (Span){ reader->rest.bytes - length, length };
}

static uint64_t take_number(Reader *reader, size_t size)
{
    const char *bytes = take(reader, size).bytes;
    uint64_t number = 0;

    for (size_t i = 0; i < size; i++)
        number = number << 8 | (uint8_t)bytes[i];
    return number;
}

static const char *take_string(Reader *reader)
{
    return take(reader, strnlen(reader->rest.bytes, reader->rest.length) + 1).bytes;
}

static Tuple take_tuple(Arena *arena, Reader *reader)
{
    uint32_t count = take_number(reader, INT16);
    Field *fields = ARENA_ARRAY(arena, Field, count);

    for (uint32_t i = 0; i < count; i++) {
        uint64_t form = take_number(reader, BYTE);

        if (form == 't')
            fields[i].text = take(reader, take_number(reader, INT32));
        else if (form == 'u')
            fields[i].unchanged = true;
        else if (form != 'n')
            malformed(reader, "has a value that is not text");
    }
    return (Tuple){ fields, count };
}

/* An old row is marked K when it has only the replica identity, and O when it is whole. */
static void take_change(Arena *arena, Reader *reader, Message *message)
{
    message->relation = take_number(reader, INT32);

    uint64_t mark = take_number(reader, BYTE);
    if (message->kind != MESSAGE_INSERT && (mark == 'K' || mark == 'O')) {
        message->old_row = take_tuple(arena, reader);
        if (message->kind == MESSAGE_DELETE)
            return;
        mark = take_number(reader, BYTE);
    }
    if (mark != 'N' || message->kind == MESSAGE_DELETE)
        malformed(reader, "lacks its row");
    message->new_row = take_tuple(arena, reader);
}

static void take_relation(Arena *arena, Reader *reader, Message *message)
{
    message->relation = take_number(reader, INT32);
    take_string(reader); /* the schema */
    take_string(reader); /* the name */
    take(reader, BYTE);  /* the kind of replica identity */
    for (uint64_t count = take_number(reader, INT16); count--;) {
        take(reader, BYTE); /* whether it is part of the identity */

        const char *name = take_string(reader);
        vector_push(arena, &message->columns, (SentColumn){ name, take_number(reader, INT32) });
        take(reader, INT32); /* the type modifier */
    }
}

static void take_truncate(Arena *arena, Reader *reader, Message *message)
{
    uint64_t count = take_number(reader, INT32);

    take(reader, BYTE); /* CASCADE and RESTART IDENTITY */
    while (count--)
        vector_push(arena, &message->truncated, take_number(reader, INT32));
}

static void take_commit(Reader *reader, Message *message)
{
    take(reader, BYTE); /* flags */
    message->commit_start = take_number(reader, INT64);
    message->commit_end = take_number(reader, INT64);
    take(reader, INT64); /* the time */
}

static void take_body(Arena *arena, Reader *reader, Message *message)
{
    switch (message->kind) {
    case MESSAGE_BEGIN:
        message->commit_start = take_number(reader, INT64);
        take(reader, INT64 + INT32); /* the time and the xid */
        break;
    case MESSAGE_COMMIT:
    case MESSAGE_STREAM_COMMIT:
        take_commit(reader, message);
        break;
    case MESSAGE_ORIGIN:
        take(reader, INT64);
        take_string(reader);
        break;
    case MESSAGE_TYPE:
        take(reader, INT32);
        take_string(reader);
        take_string(reader);
        break;
    case MESSAGE_RELATION:
        take_relation(arena, reader, message);
        break;
    case MESSAGE_INSERT:
    case MESSAGE_UPDATE:
    case MESSAGE_DELETE:
        take_change(arena, reader, message);
        break;
    case MESSAGE_TRUNCATE:
        take_truncate(arena, reader, message);
        break;
    case MESSAGE_STREAM_START:
        take(reader, BYTE); /* whether it is the first block */
        break;
    case MESSAGE_STREAM_STOP:
        break;
    case MESSAGE_STREAM_ABORT:
        message->aborted_xid = take_number(reader, INT32);
        break;
    default:
        malformed(reader, "is of an unknown kind");
    }
}

static bool starts_with_xid(MessageKind kind, bool in_stream)
{
    if (kind == MESSAGE_STREAM_START || kind == MESSAGE_STREAM_COMMIT || kind == MESSAGE_STREAM_ABORT)
        return true;
    return in_stream && kind != MESSAGE_ORIGIN && kind != MESSAGE_STREAM_STOP;
}

Message pgoutput_decode(Arena *arena, Span bytes, bool in_stream)
{
    Reader reader = { arena->task, bytes };
    Message message = { (MessageKind)take_number(&reader, BYTE) };

    if (starts_with_xid(message.kind, in_stream))
        message.xid = take_number(&reader, INT32);
    take_body(arena, &reader, &message);
    if (reader.rest.length)
        malformed(&reader, "is too long");
    return message;
}

Envelope pgoutput_unwrap(Task *task, Span bytes)
{
    Reader reader = { task, bytes };
    uint64_t kind = take_number(&reader, BYTE);

    if (kind == 'w') {
        take(&reader, INT64 + INT64 + INT64); /* two positions and the time */
        return (Envelope){ reader.rest };
    }
    if (kind != 'k')
        malformed(&reader, "is neither data nor a keepalive");

    Lsn position = take_number(&reader, INT64);
    take(&reader, INT64); /* the time */
    return (Envelope){ .position = position, .wants_reply = take_number(&reader, BYTE) };
}

void pgoutput_write_feedback(char bytes[FEEDBACK_BYTES], Lsn position, bool wants_reply)
{
    uint64_t done = GUINT64_TO_BE(position), now = GUINT64_TO_BE(g_get_real_time() - POSTGRES_EPOCH);
    const uint64_t written_flushed_applied_time[] = { done, done, done, now };

    bytes[0] = 'r';
    memcpy(bytes + 1, written_flushed_applied_time, sizeof written_flushed_applied_time);
    bytes[FEEDBACK_BYTES - 1] = wants_reply;
}
