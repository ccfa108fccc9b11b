/* A copy in memory of a PostgreSQL publication, which a thread of its own keeps current.
 * Any thread may call these. docs/mirror.md is the manual. */
#pragma once

#include "executor/executor.h"
#include "tools/json.h"

typedef struct Mirror Mirror;

/* The strings outlive the mirror. */
typedef struct MirrorOptions {
    const char *conninfo, *publication;
    char **distributions; /* TABLE=POLICY, then NULL; or NULL */
    uint32_t segment_count;
    size_t memory_limit; /* bytes */
} MirrorOptions;

/* Returns once the publication is found, before it is copied. Raises when it cannot be followed. */
Mirror *mirror_start(Session *session, MirrorOptions options);
/* No other call may be running. */
void mirror_stop(Mirror *mirror);

uint32_t mirror_segment_count(const Mirror *mirror);

/* What GET /v1/mirror returns. The session owns it. */
json_t *mirror_status(Mirror *mirror, Session *session);

/* Some tables as they were at one boundary between transactions, which later changes leave alone. */
typedef struct MirrorView MirrorView;

/* Waits until the mirror has every transaction that was committed before the call. A relation is found by its
 * oid and name, or else by its name alone. Raises ERROR_HOST when the mirror is not current, or not by the
 * time that the session is cancelled. The session owns the view. */
const MirrorView *mirror_view(Mirror *mirror, Session *session, const MdRelation *const *relations,
                              uint32_t count);

/* Adds one of the view's relations to a database, spread as that relation says. The other arguments are as
 * for load_table(). The memory that this takes is added to the task's limit. */
void mirror_view_load(const MirrorView *view, Database *database, const MdRelation *relation,
                      const bool *reads);

/* Adds all of them, for this program. One that it does not read may have been pruned by bounds that are out
 * of date, which only its rows can show. */
void mirror_view_load_all(const MirrorView *view, Database *database, const Program *program);

/* The rows of the view's first relation as CSV; if `with_placement`, each begins with its leaf and segment.
 */
void mirror_view_append_csv(Text *out, const MirrorView *view, bool with_placement);
