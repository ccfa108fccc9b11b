/* A PostgreSQL database as the source of a query, its metadata and its tables: --db and --sql.
 * Nothing is written there, and all that one session reads is of one snapshot. */
#pragma once

#include "executor/database.h"
#include "tools/session.h"

typedef struct Remote Remote;

/* Connects. The connection is the session's. No error repeats the connection string. */
Remote *remote_open(Session *session, const char *conninfo);

/* Makes the statement's minidump the session's input, for the segments and dialect of its settings. */
void remote_add_query(Remote *remote, const char *sql);

/* As load_table() does from a file. The table is the one that the statement meant, or where the input came
 * from elsewhere, the one of its name on the search path. */
void remote_load_table(const void *remote, Database *database, const MdRelation *relation, const bool *reads);
