/* The mirror's thread: it connects, copies, applies the stream, and starts over when the publisher is lost.
 */
#include "tools/mirror/follower.h"

#include "tools/mirror/shape.h"

#include <stdarg.h>

enum { /* microseconds */
       TICK = 100000,
       FEEDBACK_INTERVAL = G_USEC_PER_SEC, /* it frees the publisher's log, and keeps the connection */
       SHORTEST_CHECK_INTERVAL = G_USEC_PER_SEC,
       LONGEST_CHECK_INTERVAL = 30 * G_USEC_PER_SEC,
       LONGEST_PAUSE = 5 * G_USEC_PER_SEC, /* between attempts to connect */
};

/* Checks that no request asked for take at most this fraction of the time. */
enum { CHECK_SHARE = 50 };

void follower_log(const char *format, ...)
{
    Error note = { 0 };
    va_list arguments;

    va_start(arguments, format);
    g_vsnprintf(note.message, sizeof note.message, format, arguments);
    va_end(arguments);

    g_autofree char *line = error_describe(&note);
    (void)fprintf(stderr, "mirror: %s\n", line);
}

static void send_feedback(Mirror *mirror, bool wants_reply)
{
    char feedback[FEEDBACK_BYTES];

    pgoutput_write_feedback(feedback, mirror->replica.position, wants_reply);
    link_send(&mirror->stream, (Span){ feedback, sizeof feedback });
    mirror->feedback_time = g_get_monotonic_time();
}

/* All but a view of a connected mirror, which must wait for a check. */
static bool answer_at_once(void *context, Wish *wish)
{
    Mirror *mirror = context;
    bool is_connected = mirror->state == MIRROR_COPYING || mirror->state == MIRROR_STREAMING;

    if (wish->kind == WISH_STATUS) {
        wish->status = status_describe(mirror);
        return true;
    }
    if (is_connected || mirror->state == MIRROR_STARTING) {
        mirror->is_view_wanted |=
            wish->kind == WISH_VIEW && (!mirror->check.is_open || wish->time > mirror->check.time);
        return is_connected && wish->kind == WISH_START;
    }
    wish->refusal.kind = ERROR_HOST;
    g_snprintf(wish->refusal.message, sizeof wish->refusal.message, "the mirror %s: %s",
               wish->kind == WISH_START          ? "cannot start"
               : mirror->state == MIRROR_STOPPED ? "has stopped"
                                                 : "has lost the publisher",
               mirror->problem);
    return true;
}

static void enter_state(Mirror *mirror, MirrorState state)
{
    mirror->state = state;
    mailbox_serve(&mirror->mailbox, answer_at_once, mirror);
}

/* Every wait of the thread is here, so that it answers and gives feedback meanwhile. */
static bool attend(Mirror *mirror, struct pollfd socket, int milliseconds)
{
    struct pollfd watched[] = { socket, { mirror->mailbox.bell, POLLIN } };

    poll(watched, COUNT_OF(watched), milliseconds);
    if (watched[1].revents) {
        if (!mailbox_hear_bell(&mirror->mailbox))
            gpos_raise(&mirror->task, ERROR_CANCELLED, "the server is ending");
        mailbox_serve(&mirror->mailbox, answer_at_once, mirror);
    }
    if (mirror->feedback_time &&
        g_get_monotonic_time() - mirror->feedback_time >= (mirror->check.is_open ? TICK : FEEDBACK_INTERVAL))
        send_feedback(mirror, mirror->check.is_open);
    return watched[0].revents;
}

static bool wait_for_socket(void *mirror, struct pollfd socket)
{
    return attend(mirror, socket, TICK / 1000);
}

static void breathe(void *mirror)
{
    attend(mirror, (struct pollfd){ .fd = -1 }, 0);
}

static void open_link(Mirror *mirror, Link *link, bool for_replication)
{
    link_open(link, (Waiter){ &mirror->task, wait_for_socket, mirror }, mirror->options.conninfo,
              for_replication);
}

/* The position is read first, so that the survey has seen every change to the catalog before it. */
static void open_check(Mirror *mirror)
{
    Check *check = &mirror->check;

    arena_reset(&mirror->scratch);
    mirror->is_view_wanted = false;
    check->time = g_get_monotonic_time();
    check->position = survey_position(&mirror->monitor);
    survey_update(&check->survey, &mirror->scratch, &mirror->monitor, mirror->options.publication);

    int64_t interval = CHECK_SHARE * (g_get_monotonic_time() - check->time);
    check->next_time = check->time + CLAMP(interval, SHORTEST_CHECK_INTERVAL, LONGEST_CHECK_INTERVAL);
    check->is_open = true;
    if (mirror->replica.position < check->position)
        send_feedback(mirror, true);
}

static bool answer_view(void *context, Wish *wish)
{
    Mirror *mirror = context;

    if (wish->kind == WISH_VIEW && wish->time <= mirror->check.time && view_answer(mirror, wish))
        return true;
    return answer_at_once(mirror, wish);
}

static void close_check(Mirror *mirror)
{
    mirror->check.is_open = false;
    mirror->current_time = mirror->check.time;
    refresh_compare(mirror);
    mailbox_serve(&mirror->mailbox, answer_view, mirror);
}

static void resume_stream(Mirror *mirror)
{
    enter_state(mirror, MIRROR_STREAMING);
    open_check(mirror);
}

static void copy_again(Mirror *mirror)
{
    mirror->check.is_open = false;
    enter_state(mirror, MIRROR_COPYING);
    open_link(mirror, &mirror->copier, true);

    Lsn position = refresh_begin(mirror, &mirror->copier);
    link_close(&mirror->copier);
    refresh_copy(mirror, position);
    resume_stream(mirror);
}

/* Does one thing that is due between transactions, or returns false. */
static bool do_chore(Mirror *mirror)
{
    Check *check = &mirror->check;

    if (mirror->replica.wants_copy) {
        copy_again(mirror);
    } else if (check->is_open && mirror->replica.position >= check->position) {
        close_check(mirror);
    } else if (!check->is_open && (mirror->is_view_wanted || g_get_monotonic_time() >= check->next_time)) {
        open_check(mirror);
    } else {
        return false;
    }
    return true;
}

static void receive(Mirror *mirror, Span bytes)
{
    Replica *replica = &mirror->replica;
    Envelope envelope = pgoutput_unwrap(&mirror->task, bytes);

    if (!envelope.message.bytes) {
        if (!replica->in_transaction)
            replica->position = MAX(replica->position, envelope.position);
        if (envelope.wants_reply)
            send_feedback(mirror, false);
        return;
    }

    /* The survey says nothing of a transaction that commits after the check. */
    Message message = replica_decode(replica, envelope.message);
    if (mirror->check.is_open && !replica->in_transaction && message.commit_start >= mirror->check.position)
        close_check(mirror);
    replica_apply(replica, &message, envelope.message);
}

static void check_distributions(Mirror *mirror)
{
    for (char **given = mirror->options.distributions; given && *given; given++) {
        const char *name = arena_strndup(&mirror->scratch, *given, strcspn(*given, "=")), *key;
        bool is_found = false;
        json_t *entry;

        json_object_foreach(mirror->check.survey.tables, key, entry) is_found |=
            survey_entry_is_named(entry, name);
        if (!is_found)
            gpos_raise(&mirror->task, ERROR_INPUT, "--distribute names %s, which is not in the publication",
                       name);
    }
}

static void connect_to_publisher(Mirror *mirror)
{
    open_link(mirror, &mirror->monitor, false);
    if (g_strcmp0(link_value(&mirror->monitor, "SHOW wal_level"), "logical") != 0)
        gpos_raise(&mirror->task, ERROR_INPUT, "the publisher needs wal_level = logical");
    survey_update(&mirror->check.survey, &mirror->scratch, &mirror->monitor, mirror->options.publication);
    shape_prepare(&mirror->monitor);
    if (mirror->state == MIRROR_STARTING)
        check_distributions(mirror);
    open_link(mirror, &mirror->stream, true);
    if (mirror->connections++)
        follower_log("connected again; copying every table");
}

static void follow(void *argument)
{
    Mirror *mirror = argument;
    Arena *scratch = &mirror->scratch;
    Span bytes;

    replica_open(&mirror->replica, &mirror->task);
    mirror->replica.breathe = breathe;
    mirror->replica.context = mirror;
    connect_to_publisher(mirror);
    enter_state(mirror, MIRROR_COPYING);
    refresh_copy(mirror, refresh_begin(mirror, &mirror->stream));
    link_query(
        &mirror->stream,
        arena_printf(
            scratch,
            "START_REPLICATION SLOT %s LOGICAL 0/0 (proto_version '2', streaming 'on', publication_names %s)",
            refresh_slot_name(mirror, &mirror->stream),
            link_quote(scratch, link_quote(scratch, mirror->options.publication, '"'), '\'')));
    send_feedback(mirror, true);
    resume_stream(mirror);
    while (mirror->stream.is_copying) {
        if (!mirror->replica.in_transaction && do_chore(mirror))
            continue;
        if (link_receive(&mirror->stream, &bytes))
            receive(mirror, bytes);
        else if (mirror->stream.is_copying)
            link_await(&mirror->stream);
    }
    gpos_raise(&mirror->task, ERROR_HOST, "the publisher ended the stream");
}

/* Closing the links drops their slots. */
static void forget_publisher(Mirror *mirror)
{
    link_close(&mirror->copier);
    link_close(&mirror->stream);
    link_close(&mirror->monitor);
    replica_close(&mirror->replica);
    survey_clear(&mirror->check.survey);
    arena_release(&mirror->scratch);
    mirror->check = (Check){ 0 };
    mirror->current_time = mirror->feedback_time = 0;
}

static void report_failure(Mirror *mirror, Error *error)
{
    bool is_final = error->kind == ERROR_MEMORY || mirror->state == MIRROR_STARTING;

    if (error->kind == ERROR_MEMORY)
        g_snprintf(error->message, sizeof error->message,
                   "the publication needs more than the %zu MiB of --mirror-memory",
                   mirror->options.memory_limit >> 20);
    if (mirror->state != MIRROR_STARTING &&
        (mirror->state != MIRROR_RECONNECTING || strcmp(mirror->problem, error->message) != 0))
        follower_log("%s: %s", is_final ? "stopped" : "lost the publisher", error->message);
    g_strlcpy(mirror->problem, error->message, sizeof mirror->problem);
    enter_state(mirror, is_final ? MIRROR_STOPPED : MIRROR_RECONNECTING);
}

static void keep_following(void *argument)
{
    Mirror *mirror = argument;
    Error error;

    for (int64_t pause = TICK;; pause = MIN(2 * pause, LONGEST_PAUSE)) {
        gpos_try(&mirror->task, follow, mirror, &error);
        if (mirror->current_time)
            pause = TICK;
        forget_publisher(mirror);
        if (error.kind == ERROR_CANCELLED)
            return;
        report_failure(mirror, &error);
        for (int64_t end = g_get_monotonic_time() + pause;
             mirror->state == MIRROR_STOPPED || g_get_monotonic_time() < end;)
            wait_for_socket(mirror, (struct pollfd){ .fd = -1 });
    }
}

void *follower_run(void *mirror)
{
    Error error;

    gpos_try(&((Mirror *)mirror)->task, keep_following, mirror, &error);
    return NULL;
}
