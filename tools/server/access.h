/* Who may ask. A web page can make a browser send requests to a loopback address, so even there the Host and
 * Origin headers are checked. */
#pragma once

#include <stdbool.h>

/* An address, "localhost", or one of `names`, which may be NULL. Any other name might have been pointed at
 * this machine by the owner of a hostile page. */
bool access_allows_host(const char *host_header, char *const *names);

/* No Origin at all, or the server's own. */
bool access_allows_origin(const char *origin_header, const char *host_header);

/* Takes the same time however much of the token was right. */
bool access_bears_token(const char *authorization_header, const char *token);
