/* Starting and stopping the mirror's thread. */
#include "tools/mirror/follower.h"
#include "tools/mirror/shape.h"

static void check_options(Session *session, const MirrorOptions *options)
{
    link_check_conninfo(&session->task, "--subscribe", options->conninfo);
    for (char **given = options->distributions; given && *given; given++) {
        if (!strchr(*given, '='))
            gpos_raise(&session->task, ERROR_INPUT, "--distribute takes TABLE=POLICY, not '%s'", *given);
        policy_read(&session->arena, strchr(*given, '=') + 1, NULL);
    }
}

Mirror *mirror_start(Session *session, MirrorOptions options)
{
    Mirror *mirror = ARENA_NEW(&session->arena, Mirror);
    Wish wish = { WISH_START };

    check_options(session, &options);
    mirror->options = options;
    mirror->task.memory_limit = options.memory_limit;
    mirror->scratch.task = &mirror->task;
    mailbox_open(&session->task, &mirror->mailbox);
    mirror->thread = g_thread_new("mirror", follower_run, mirror);
    mailbox_ask(&mirror->mailbox, &session->task, &wish);
    if (wish.refusal.kind) {
        mirror_stop(mirror);
        gpos_rethrow(&session->task, &wish.refusal);
    }
    return mirror;
}

void mirror_stop(Mirror *mirror)
{
    mailbox_close(&mirror->mailbox);
    g_thread_join(mirror->thread);
    mailbox_destroy(&mirror->mailbox);
}

uint32_t mirror_segment_count(const Mirror *mirror)
{
    return mirror->options.segment_count;
}
