/* One query's stay in a program: its job in the library, and an arena for the program's own work on it.
 * Every function here raises on the session's task, so the library's errors and ours travel one way. */
#pragma once

#include "gpos/text.h"
#include "include/minke_source.h"
#include "naucrates/dxl/minidump.h"
#include "naucrates/md/catalog.h"
#include "naucrates/report.h"

#include <glib.h>
#include <stdio.h>

typedef struct SessionCleanup SessionCleanup;

/* Settings, each spelled NAME=VALUE. A later one overrides an earlier. */
typedef VECTOR(const char *) Assignments;

/* A zeroed Session is ready for session_try(), and must not move after it. */
typedef struct Session {
    Task task;
    Arena arena;
    MinkeJob *job;
    Assignments settings;     /* all that the job was given */
    bool keeps_to_one_thread; /* whatever the settings say */
    Catalog *catalog;         /* use session_catalog() */
    SessionCleanup *cleanups;
} Session;

typedef void SessionBody(Session *session, void *context);

/* Returns false, with *error filled, if the body raised. The error lasts until session_close(). */
bool session_try(Session *session, SessionBody *body, void *context, Error *error);
void session_close(Session *session);

/* Has session_close() release something that no arena owns, so that a raise cannot leak it. Returns it. */
void *session_own(Session *session, void *resource, void (*release)(void *));

GHashTable *session_hash_table(Session *session, GHashFunc hash, GEqualFunc equal);
FILE *session_open_file(Session *session, const char *path, const char *mode); /* NULL as from fopen() */

/* Raises the job's error, unless the status is MINKE_OK. */
void session_check(Session *session, MinkeStatus status);

void session_configure(Session *session, Assignments assignments);
void session_add_file(Session *session, const char *path);

/* These need all input and settings to be in. */
const Minidump *session_input(Session *session);
Catalog *session_catalog(Session *session);

/* The Plan element that a user chose: NULL plans the query, "recorded" is the input's own, and anything else
 * is the path of a file that holds a plan. */
const DxlNode *session_plan(Session *session, const char *choice);

/* Plans the query with further settings, which are forgotten afterwards. */
const DxlNode *session_plan_with(Session *session, Assignments more);
/* Plans the query once more, to learn how the search goes. */
const SearchReport *session_report(Session *session);

/* "FILE:LINE: MESSAGE", with as much as is known, on one line. The caller frees it with g_free(). */
char *error_describe(const Error *error);

/* Control characters and bytes that are not UTF-8 become \xNN, so that a name cannot steer a terminal. */
void append_printable(Text *out, const char *text);
