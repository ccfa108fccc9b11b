/* What goes into a run and what comes out, as text, for the command and the server alike. */
#pragma once

#include "executor/executor.h"

/* `texts` is NULL, or the values of $1, $2, ... and then NULL. "\N" is SQL's NULL. */
RunOptions execution_options(Arena *arena, const DxlNode *plan, char **texts);

/* CSV with a header: the rows, or the table that was written. */
void execution_append_rows(Text *out, const RunResult *result);
