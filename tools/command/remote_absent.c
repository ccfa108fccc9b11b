/* Takes the place of remote.c in a build without libpq. */
#include "tools/command/remote.h"

static _Noreturn void refuse(Task *task)
{
    gpos_raise(task, ERROR_UNSUPPORTED, "--db needs libpq, and this minke was built without it");
}

Remote *remote_open(Session *session, const char *conninfo)
{
    (void)conninfo;
    refuse(&session->task);
}

/* Without a Remote, neither of these is reached. */
void remote_add_query(Remote *remote, const char *sql)
{
    (void)remote, (void)sql;
}

void remote_load_table(const void *remote, Database *database, const MdRelation *relation, const bool *reads)
{
    (void)remote, (void)relation, (void)reads;
    refuse(database->arena->task);
}
