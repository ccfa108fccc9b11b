/* Distribution policies, spelled as for the extension's minke_distribute(). */
#include "tools/mirror/shape.h"

static const char BLANKS[] = " \t\r\n";

typedef struct Scanner {
    Arena *arena;
    const char *next;
} Scanner;

static bool accept(Scanner *scanner, const char *word)
{
    scanner->next += strspn(scanner->next, BLANKS);
    if (g_ascii_strncasecmp(scanner->next, word, strlen(word)) != 0)
        return false;
    scanner->next += strlen(word);
    scanner->next += strspn(scanner->next, BLANKS);
    return true;
}

/* As SQL reads it: in lower case unless it is quoted. */
static const char *read_name(Scanner *scanner)
{
    Text name = { .arena = scanner->arena };

    if (*scanner->next != '"') {
        while (*scanner->next && !strchr(BLANKS, *scanner->next) && !strchr(",)", *scanner->next))
            text_append_char(&name, g_ascii_tolower(*scanner->next++));
        return name.bytes;
    }
    while (*++scanner->next && (*scanner->next != '"' || *++scanner->next == '"'))
        text_append_char(&name, *scanner->next);
    return name.bytes;
}

void policy_read(Arena *arena, const char *policy, MirrorTable *table)
{
    Scanner scanner = { arena, policy };
    Policy kind = accept(&scanner, "replicated") ? POLICY_REPLICATED
                  : accept(&scanner, "random")   ? POLICY_RANDOM
                                                 : POLICY_HASH;
    VECTOR(int32_t) places = { 0 };
    bool is_sound = kind != POLICY_HASH || (accept(&scanner, "hash") && accept(&scanner, "("));

    while (is_sound && kind == POLICY_HASH && !(places.count && accept(&scanner, ")"))) {
        const char *name = !places.count || accept(&scanner, ",") ? read_name(&scanner) : NULL;
        uint32_t place = table ? shape_place_of(table, name) : 0;

        is_sound = name;
        if (name && place == NO_PLACE)
            gpos_raise(arena->task, ERROR_UNSUPPORTED,
                       "it is distributed by %s, which is not a published column", name);
        vector_push(arena, &places, (int32_t)place);
    }
    if (!is_sound || *scanner.next)
        gpos_raise(arena->task, ERROR_INPUT, "'%s' is not hash(COLUMN, ...), replicated or random", policy);
    if (table) {
        table->relation.policy = kind;
        table->relation.distribution_columns = (DxlInts){ places.items, places.count };
    }
}
