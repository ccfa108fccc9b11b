/* The state of the mirror's thread. Private to this folder. */
#pragma once

#include "tools/mirror/mailbox.h"
#include "tools/mirror/replica.h"
#include "tools/mirror/survey.h"

typedef enum MirrorState {
    MIRROR_STARTING,
    MIRROR_COPYING,
    MIRROR_STREAMING,
    MIRROR_RECONNECTING,
    MIRROR_STOPPED,
} MirrorState;

/* A look at the publisher. Once the stream has reached `position`, the tables that agree with the survey are
 * as they were at `time`. */
typedef struct Check {
    bool is_open;
    Lsn position;
    int64_t time, next_time; /* on the monotonic clock */
    Survey survey;
} Check;

struct Mirror {
    MirrorOptions options;
    GThread *thread;
    Mailbox mailbox;

    Task task;
    Arena scratch;
    MirrorState state;
    char problem[sizeof((Error){ 0 }).message]; /* why it last lost the publisher, or stopped */
    uint32_t connections;

    /* All else starts afresh with each connection. */
    Link stream;  /* has the slot */
    Link monitor; /* for checks and copies */
    Link copier;  /* briefly has a second slot, whose snapshot a later copy uses */
    Replica replica;
    Check check;
    int64_t current_time;  /* of the last check that was reached; 0 before the first */
    int64_t feedback_time; /* of the last feedback; 0 before the stream starts */
    bool is_view_wanted;
};

/* follower.c */
void *follower_run(void *mirror);
void follower_log(const char *format, ...) GPOS_PRINTF(1);

/* refresh.c. Marks the tables that the check's survey contradicts, and the others as ready. */
void refresh_compare(Mirror *mirror);
/* Creates a slot on the link, and puts the monitor in a transaction at its snapshot. Returns the slot's
 * position. */
Lsn refresh_begin(Mirror *mirror, Link *slot_link);
const char *refresh_slot_name(Mirror *mirror, const Link *link);
/* Copies the tables that need it, and ends that transaction. */
void refresh_copy(Mirror *mirror, Lsn position);

/* status.c */
json_t *status_describe(const Mirror *mirror);

/* view.c. Gives a wish its rows or its refusal. Returns false when one of its tables is not ready yet. */
bool view_answer(const Mirror *mirror, Wish *wish);
