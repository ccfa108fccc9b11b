/* How other threads ask things of the mirror's, which alone touches the tables. */
#pragma once

#include "tools/mirror/mirror.h"

typedef enum WishKind { WISH_START, WISH_STATUS, WISH_VIEW } WishKind;

typedef struct Wish {
    WishKind kind;
    int64_t time; /* when it was made, on the monotonic clock */
    bool is_answered;

    json_t *status;
    MirrorView *view; /* comes with its relations, and gets their rows */
    Error refusal;
} Wish;

typedef struct Mailbox {
    GMutex lock;
    GCond answered;
    GQueue wishes;
    int bell; /* readable when there is news */
    int is_closed;
} Mailbox;

void mailbox_open(Task *task, Mailbox *mailbox);
/* Tells the mirror's thread to end. */
void mailbox_close(Mailbox *mailbox);
void mailbox_destroy(Mailbox *mailbox);

/* Waits for the answer. Returns false, having withdrawn the wish, when the task is cancelled first. */
bool mailbox_ask(Mailbox *mailbox, Task *task, Wish *wish);

/* Offers each waiting wish to `answer`, which returns whether it did, and must not raise. */
void mailbox_serve(Mailbox *mailbox, bool (*answer)(void *context, Wish *wish), void *context);
/* Silences the bell. Returns false once the mailbox is closed. */
bool mailbox_hear_bell(Mailbox *mailbox);
