/* Regular expressions, by GLib's. A pattern that PostgreSQL might read in another way is refused. */
#include "naucrates/datum/signature.h"

#include <glib.h>

enum { NEGATED = 1, CASELESS = 2, GLOBAL = 4 };

/* Bytes of the text; `start` is negative where there is no match. */
typedef struct Span {
    int start, end;
} Span;

static _Noreturn void refuse(Arena *arena, const char *what, const Bytes *text)
{
    gpos_raise(arena->task, ERROR_UNSUPPORTED, "the regular expression %s\"%.100s\"", what, text->data);
}

static bool has_any(const char *pattern, const char *const *parts, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (strstr(pattern, parts[i]))
            return true;
    return false;
}

/* The two differ in lettered escapes, in what may follow "(" or a quantifier, and in what letters and blanks
 * there are beyond ASCII. */
static bool means_the_same(const char *pattern, const char *text, bool caseless)
{
    static const char *const differing[] = { "(?", "(*", "*+", "++",  "?+", "}+",
                                             "{,", "[.", "[=", "[:<", "[:>" };
    bool has_classes = caseless || strstr(pattern, "[:");

    if (!g_utf8_validate(text, -1, NULL) || !g_utf8_validate(pattern, -1, NULL) ||
        has_any(pattern, differing, COUNT_OF(differing)))
        return false;
    for (const char *escape = strchr(pattern, '\\'); escape && escape[1]; escape = strchr(escape + 2, '\\')) {
        if (g_ascii_isalnum(escape[1]) && !strchr("dswDSWnrt", escape[1]))
            return false;
        has_classes = has_classes || g_ascii_isalnum(escape[1]);
    }
    return !has_classes || (g_str_is_ascii(text) && g_str_is_ascii(pattern));
}

typedef struct Search {
    Arena *arena;
    const Bytes *text, *pattern;
    bool every; /* rather than the first match */
    GRegex *regex;
    VECTOR(Span) matches;
} Search;

/* The longest of the leftmost matches, as POSIX has it. Backtracking would give the first. */
static Span next_match(const Search *search, int from)
{
    GMatchInfo *info = NULL;
    GError *error = NULL;
    Span span = { -1, -1 };

    if (g_regex_match_all_full(search->regex, search->text->data, search->text->length, from, 0, &info,
                               &error))
        g_match_info_fetch_pos(info, 0, &span.start, &span.end);
    g_match_info_free(info);
    if (error) {
        g_error_free(error);
        refuse(search->arena, "", search->pattern);
    }
    return span;
}

static void collect_matches(void *argument)
{
    Search *search = argument;
    const Bytes *text = search->text;

    for (int from = 0; from <= (int)text->length && (search->every || !search->matches.count);) {
        Span span = next_match(search, from);

        if (span.start < 0)
            return;
        vector_push(search->arena, &search->matches, span);
        from = span.end + (span.start == span.end ? g_utf8_skip[(uint8_t)text->data[span.end]] : 0);
    }
}

static Search find_matches(Arena *arena, const SqlValue *args, unsigned flags)
{
    Search search = { arena, args[0].bytes, args[1].bytes, flags & GLOBAL };
    Error error;

    if (means_the_same(search.pattern->data, search.text->data, flags & CASELESS))
        search.regex = g_regex_new(
            search.pattern->data,
            G_REGEX_DOTALL | G_REGEX_DOLLAR_ENDONLY | (flags & CASELESS ? G_REGEX_CASELESS : 0), 0, NULL);
    if (!search.regex)
        refuse(arena, "", search.pattern);

    bool finished = gpos_try(arena->task, collect_matches, &search, &error);
    g_regex_unref(search.regex);
    if (!finished)
        gpos_rethrow(arena->task, &error);
    return search;
}

/* For callers to whom it matters where a match ends. */
static Search find_greedy_matches(Arena *arena, const SqlValue *args, unsigned flags)
{
    static const char *const lazy[] = { "*?", "+?", "??", "}?" };

    if (has_any(args[1].bytes->data, lazy, COUNT_OF(lazy)))
        refuse(arena, "", args[1].bytes);
    return find_matches(arena, args, flags);
}

/* From the optional argument at `index`. */
static unsigned read_flags(const Builtin *self, Arena *arena, const SqlValue *args, uint32_t index,
                           const char *allowed)
{
    const Bytes *letters = index < self->count ? args[index].bytes : NULL;

    if (!letters)
        return 0;
    if (strspn(letters->data, allowed) < letters->length)
        refuse(arena, "option in ", letters);
    return (strchr(letters->data, 'i') ? CASELESS : 0) | (strchr(letters->data, 'g') ? GLOBAL : 0);
}

BUILTIN(matches)
{
    unsigned flags = (unsigned)self->variant | read_flags(self, arena, args, 2, "i");

    return datum_bool(find_matches(arena, args, flags).matches.count != (flags & NEGATED));
}

static SqlValue text_between(Arena *arena, const Bytes *text, int start, int end)
{
    return datum_string(arena, TYPE_TEXT, text->data + start, (size_t)(end - start));
}

BUILTIN(first_match)
{
    if (strchr(args[1].bytes->data, '('))
        refuse(arena, "group in ", args[1].bytes);

    Search search = find_greedy_matches(arena, args, 0);
    return search.matches.count
               ? text_between(arena, search.text, search.matches.items[0].start, search.matches.items[0].end)
               : datum_null(TYPE_TEXT);
}

BUILTIN(replace_matches)
{
    Search search = find_greedy_matches(arena, args, read_flags(self, arena, args, 3, "ig"));
    Text text = { .arena = arena };
    int done = 0;

    if (strchr(args[2].bytes->data, '\\'))
        refuse(arena, "reference in ", args[2].bytes);
    for (uint32_t i = 0; i < search.matches.count; done = search.matches.items[i++].end) {
        text_append_bytes(&text, search.text->data + done, (size_t)(search.matches.items[i].start - done));
        text_append(&text, args[2].bytes->data);
    }
    text_append(&text, search.text->data + done);
    return datum_string(arena, TYPE_TEXT, text.bytes, text.length);
}

/* An empty match does not count at either end of the text, or right after another. */
BUILTIN(split_at_matches)
{
    Search search = find_greedy_matches(arena, args, GLOBAL | read_flags(self, arena, args, 2, "i"));
    int done = 0, length = (int)search.text->length;
    VECTOR(SqlValue) fields = { 0 };

    for (uint32_t i = 0; i < search.matches.count; i++) {
        Span span = search.matches.items[i];

        if (span.start < length && span.end > done) {
            vector_push(arena, &fields, text_between(arena, search.text, done, span.start));
            done = span.end;
        }
    }
    vector_push(arena, &fields, text_between(arena, search.text, done, length));
    return datum_array(arena, TYPE_TEXT_ARRAY, TYPE_TEXT, fields.items, fields.count);
}

enum { REGEX = FAILS | COLLATED };

const Signature regex_signatures[] = {
    { "~", { TEXTS, TEXTS }, TYPE_BOOL, matches, REGEX },
    { "!~", { TEXTS, TEXTS }, TYPE_BOOL, matches, REGEX, NEGATED },
    { "~*", { TEXTS, TEXTS }, TYPE_BOOL, matches, REGEX, CASELESS },
    { "!~*", { TEXTS, TEXTS }, TYPE_BOOL, matches, REGEX, CASELESS | NEGATED },
    { "regexp_like", { TEXTS, TEXTS }, TYPE_BOOL, matches, REGEX },
    { "regexp_like", { TEXTS, TEXTS, TEXTS }, TYPE_BOOL, matches, REGEX },
    { "substring", { TEXTS, TEXTS }, TYPE_TEXT, first_match, REGEX | NULLABLE },
    { "regexp_substr", { TEXTS, TEXTS }, TYPE_TEXT, first_match, REGEX | NULLABLE },
    { "regexp_replace", { TEXTS, TEXTS, TEXTS }, TYPE_TEXT, replace_matches, REGEX },
    { "regexp_replace", { TEXTS, TEXTS, TEXTS, TEXTS }, TYPE_TEXT, replace_matches, REGEX },
    { "regexp_split_to_array", { TEXTS, TEXTS }, TYPE_TEXT_ARRAY, split_at_matches, REGEX },
    { "regexp_split_to_array", { TEXTS, TEXTS, TEXTS }, TYPE_TEXT_ARRAY, split_at_matches, REGEX },
    { "regexp_split_to_table", { TEXTS, TEXTS }, TYPE_TEXT, split_at_matches, REGEX | SET },
    { "regexp_split_to_table", { TEXTS, TEXTS, TEXTS }, TYPE_TEXT, split_at_matches, REGEX | SET },
    { 0 },
};
