/* Text files that embed.py compiles into a program. */
#pragma once

#include <string.h>

/* A list of them ends with a NULL name. */
typedef struct Resource {
    const char *name; /* without its folder */
    const char *text;
} Resource;

/* The text, or NULL. */
static inline const char *resource_find(const Resource *resources, const char *name)
{
    while (resources->name && strcmp(resources->name, name) != 0)
        resources++;
    return resources->text;
}
