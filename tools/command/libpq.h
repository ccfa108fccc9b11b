/* libpq, loaded when it is first wanted. With the libraries behind it, it would take longer to load than most
 * queries take to plan. libpq.c defines those of its functions that the command uses, and hands each on. */
#pragma once

#include "gpos/task.h"

/* Call it before any of them. Raises ERROR_UNSUPPORTED where the library is not installed. */
void libpq_load(Task *task);
