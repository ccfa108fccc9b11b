/* DXL trees from and to text, for the tests of dxl/, md/ and the API. */
#pragma once

#include "gpos/text.h"
#include "naucrates/dxl/minidump.h"
#include "tests/support/test.h"

/* Sanitizers are slow, so under them a test of a whole corpus takes every file of this many. */
#ifdef __SANITIZE_ADDRESS__
enum { CORPUS_STRIDE = 5 };
#else
enum { CORPUS_STRIDE = 1 };
#endif

/* A strict reading of a document named "test.xml". */
const DxlNode *tree_of(Arena *arena, const char *xml);
/* The same as a body for test_catch(). */
void read_tree(Arena *arena, const void *xml);
const char *text_of(Arena *arena, const DxlNode *node);
/* Tags, children and the bits of every value are the same. */
bool trees_equal(const DxlNode *a, const DxlNode *b);

/* The text of one of the project's minidumps. */
const char *example_text(Arena *arena, const char *name);
/* The text with every `old`, of which it must have one, replaced. */
const char *replaced(Arena *arena, const char *text, const char *old, const char *replacement);
/* `format` for each number from 0 below `count`. It may use the number once, as %d. */
const char *repeated(Arena *arena, const char *format, int count);
