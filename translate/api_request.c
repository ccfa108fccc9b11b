/* A host's replies. They run inside its callback, so nothing may raise past them. */
#include "naucrates/dxl/reader.h"
#include "translate/job.h"

static void take_reply(void *argument)
{
    MinkeRequest *request = argument;
    Arena *arena = request->arena;

    if (request->tree)
        dxl_validate(arena->task, request->tree);
    request->answer = request->accept(
        request, request->tree ? dxl_copy(arena, request->tree)
                               : dxl_read(arena, NULL, request->text, request->length, DXL_STRICT));
}

bool minke_reply_text(MinkeRequest *request, const char *text, size_t length)
{
    request->text = text;
    request->length = text ? length : 0;
    request->tree = NULL;
    return gpos_try(request->arena->task, take_reply, request, &request->error);
}

bool minke_reply_tree(MinkeRequest *request, const MinkeNode *object)
{
    request->length = 0;
    request->tree = object;
    return gpos_try(request->arena->task, take_reply, request, &request->error);
}

const DxlNode *request_finish(const MinkeRequest *request, bool succeeded, const char *subject,
                              const char *name)
{
    Task *task = request->arena->task;
    const Error *error = &request->error;

    if (error->kind && error->line)
        gpos_raise(task, error->kind, "the reply for the %s %s, line %u: %s", subject, name, error->line,
                   error->message);
    if (error->kind)
        gpos_raise(task, error->kind, "the reply for the %s %s: %s", subject, name, error->message);
    if (!succeeded)
        gpos_raise(task, ERROR_HOST, "the host failed to supply the %s %s", subject, name);
    return request->answer;
}
