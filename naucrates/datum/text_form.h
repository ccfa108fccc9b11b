/* The text forms of each family of types, behind datum_format() and datum_parse(). */
#pragma once

#include "naucrates/datum/type.h"

#include <glib.h>

/* A cursor over a value's text, which need not be terminated. */
typedef struct Scanner {
    Arena *arena;
    Oid type;
    const char *start, *next, *end;
} Scanner;

static inline char scan_peek(const Scanner *scanner)
{
    return scanner->next < scanner->end ? *scanner->next : '\0';
}

static inline bool scan_char(Scanner *scanner, char c)
{
    bool found = scanner->next < scanner->end && *scanner->next == c;

    scanner->next += found;
    return found;
}

static inline void scan_blanks(Scanner *scanner)
{
    while (g_ascii_isspace(scan_peek(scanner)) || scan_peek(scanner) == '\v')
        scanner->next++;
}

_Noreturn void scan_fail(const Scanner *scanner);
void scan_expect(Scanner *scanner, char c);
/* Takes a sign if there is one; true for a minus. */
bool scan_minus(Scanner *scanner);
/* Takes this whole word, in any case. */
bool scan_word(Scanner *scanner, const char *word);
/* The length of the run of letters at the cursor. */
size_t scan_peek_letters(const Scanner *scanner);
/* Requires a digit. A number too large for any type comes back as another such number. */
Int128 scan_digits(Scanner *scanner);
/* Takes ".ddd" if it is there. */
double scan_fraction(Scanner *scanner);

void format_padded(Text *out, uint64_t number, int width);

void format_real(Text *out, double real, Oid type);
SqlValue scan_real(Scanner *scanner);
void format_numeric(Text *out, const Numeric *numeric);
const Numeric *scan_numeric(Scanner *scanner);
/* Keeps the digits that the float's type is sure to hold: 6 or 15. */
const Numeric *numeric_from_real(Arena *arena, SqlValue real);

/* Dates, times and timestamps. */
void format_moment(Text *out, SqlValue value);
SqlValue scan_moment(Scanner *scanner);
void format_interval(Text *out, DatumInterval interval);
DatumInterval scan_interval(Scanner *scanner, int32_t typmod);

void format_array(Text *out, const DatumArray *array);
SqlValue scan_array(Scanner *scanner, int32_t typmod);
