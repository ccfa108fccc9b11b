/* The life of a request in libmicrohttpd: screening, its body, its turn, its reply and its line in the log.
 */
#pragma once

#include "tools/server/server.h"

/* Serves a listening socket, with a thread per connection. Returns NULL when that cannot start. */
struct MHD_Daemon *http_start(Server *server, int listener);
