#include "tools/server/access.h"

#include <glib.h>
#include <string.h>

bool access_allows_host(const char *host_header, char *const *names)
{
    if (!host_header)
        return false;

    bool is_bracketed = *host_header == '[';
    g_autofree char *host =
        g_strndup(host_header + is_bracketed, strcspn(host_header + is_bracketed, is_bracketed ? "]" : ":"));
    for (; names && *names; names++) {
        if (g_ascii_strcasecmp(host, *names) == 0)
            return true;
    }
    return g_ascii_strcasecmp(host, "localhost") == 0 || g_hostname_is_ip_address(host);
}

bool access_allows_origin(const char *origin_header, const char *host_header)
{
    if (!origin_header)
        return true;
    if (!g_str_has_prefix(origin_header, "http://") && !g_str_has_prefix(origin_header, "https://"))
        return false;
    return g_ascii_strcasecmp(strchr(origin_header, '/') + 2, host_header) == 0;
}

/* Digests are compared, so how soon the comparison ends says nothing about the token. */
bool access_bears_token(const char *authorization_header, const char *token)
{
    static const char scheme[] = "Bearer ";

    if (!authorization_header || g_ascii_strncasecmp(authorization_header, scheme, strlen(scheme)) != 0)
        return false;

    g_autofree char *offered =
        g_compute_checksum_for_string(G_CHECKSUM_SHA256, authorization_header + strlen(scheme), -1);
    g_autofree char *expected = g_compute_checksum_for_string(G_CHECKSUM_SHA256, token, -1);
    return strcmp(offered, expected) == 0;
}
