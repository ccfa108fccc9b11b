/* Scalars in prefix notation, for tests. Reading simplifies nothing.
 *
 *     constants    1  1.5 (float8)  'a b'  @2001-02-03  true  '1.5'::numeric  null::int4  $1 (a parameter)
 *     logic        (and a b) (or a b) (not a) (null a) (not-null a) (is-true a) ... (is-not-unknown a)
 *     comparisons  (= a b) (distinct a b) (same a b) (in a 1 2) (any< a array) (all<> a array)
 *     choices      (if c a b) (coalesce a b) (nullif a b) (least a b) (switch a 1 'one' 2 'two' 'other')
 *     arrays       (array 1 2) (item array 1) (slice array 1 2) (each::int8 array)
 *     casts        (::int8 a) (io::text a)
 *     calls        (+ a 1) (substr s 1 2), and what routines.c lists */
#pragma once

#include "naucrates/scalar/scalar.h"
#include "tests/scalar/routines.h"

typedef struct NamedColumn {
    const char *name; /* NULL for a ColId that is not in use */
    Oid type, collation;
} NamedColumn;

typedef struct Notation {
    ScalarPool pool;
    Routines routines;
    const NamedColumn *columns; /* by ColId */
    uint32_t column_count;
} Notation;

/* `others` supplies further metadata; it may be zeroed. */
Notation *notation_open(Arena *arena, const NamedColumn *columns, uint32_t count, MdProvider others);
const Scalar *notation_column(Notation *notation, ColId column);
const Scalar *notation_read(Notation *notation, const char *text);
/* Any number of scalars, with blanks between them. */
ScalarList notation_read_list(Notation *notation, const char *text);
/* The columns that they read. */
ColSet notation_read_columns(Notation *notation, const char *text);
