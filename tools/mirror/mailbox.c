#include "tools/mirror/mailbox.h"

#include <errno.h>
#include <sys/eventfd.h>
#include <unistd.h>

enum { CANCELLATION_CHECK_INTERVAL = 5000 }; /* microseconds */

void mailbox_open(Task *task, Mailbox *mailbox)
{
    mailbox->bell = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (mailbox->bell < 0)
        gpos_raise(task, ERROR_HOST, "the mirror cannot start: %s", g_strerror(errno));
    g_mutex_init(&mailbox->lock);
    g_cond_init(&mailbox->answered);
}

void mailbox_close(Mailbox *mailbox)
{
    g_atomic_int_set(&mailbox->is_closed, true);
    eventfd_write(mailbox->bell, 1);
}

void mailbox_destroy(Mailbox *mailbox)
{
    close(mailbox->bell);
    g_cond_clear(&mailbox->answered);
    g_mutex_clear(&mailbox->lock);
}

bool mailbox_ask(Mailbox *mailbox, Task *task, Wish *wish)
{
    g_mutex_lock(&mailbox->lock);
    wish->time = g_get_monotonic_time();
    g_queue_push_tail(&mailbox->wishes, wish);
    eventfd_write(mailbox->bell, 1);
    while (!wish->is_answered && !(task->is_cancelled && task->is_cancelled(task->cancel_argument)))
        g_cond_wait_until(&mailbox->answered, &mailbox->lock,
                          g_get_monotonic_time() + CANCELLATION_CHECK_INTERVAL);
    g_queue_remove(&mailbox->wishes, wish);
    g_mutex_unlock(&mailbox->lock);
    return wish->is_answered;
}

void mailbox_serve(Mailbox *mailbox, bool (*answer)(void *context, Wish *wish), void *context)
{
    g_mutex_lock(&mailbox->lock);
    for (const GList *each = mailbox->wishes.head; each; each = each->next) {
        Wish *wish = each->data;

        wish->is_answered = wish->is_answered || answer(context, wish);
    }
    g_cond_broadcast(&mailbox->answered);
    g_mutex_unlock(&mailbox->lock);
}

bool mailbox_hear_bell(Mailbox *mailbox)
{
    eventfd_read(mailbox->bell, &(eventfd_t){ 0 });
    return !g_atomic_int_get(&mailbox->is_closed);
}
