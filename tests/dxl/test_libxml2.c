/* What the reader assumes of libxml2, in a process whose host uses that too. */
#include "naucrates/dxl/reader.h"
#include "tests/dxl/trees.h"

#include <libxml/parser.h>
#include <stdlib.h>

static int calls; /* of the host's hooks */

static xmlParserInput *count_load(const char *url, const char *id, xmlParserCtxt *parser)
{
    (void)url, (void)id, (void)parser;
    calls++;
    return NULL;
}

static void count_error(void *context, const xmlError *error)
{
    (void)context, (void)error;
    calls++;
}

static void count_message(void *context, const char *format, ...)
{
    (void)context, (void)format;
    calls++;
}

TEST(no_reference_is_followed_whatever_the_hosts_defaults)
{
    static const char *const documents[] = {
        "<!DOCTYPE Thread SYSTEM 'absent.dtd'><Thread/>",
        "<!DOCTYPE Comment [<!ENTITY e SYSTEM 'absent.txt'>]><Comment>&e;</Comment>",
        "<!DOCTYPE Comment [<!ENTITY % e SYSTEM 'absent.dtd'> %e;]><Comment/>",
        "<!DOCTYPE Comment [<!ENTITY a 'x'><!ENTITY b '&a;&a;'>]><Comment>&b;</Comment>",
    };

    xmlSetExternalEntityLoader(count_load);
    xmlLoadExtDtdDefaultValue = XML_DETECT_IDS;
    xmlDoValidityCheckingDefaultValue = 1;
    xmlKeepBlanksDefault(0);
    for (size_t i = 0; i < COUNT_OF(documents); i++)
        assert_raises(arena, read_tree, documents[i], ERROR_INPUT, "DOCTYPE");
    assert_raises(
        arena, read_tree,
        "<Thread xmlns:xi='http://www.w3.org/2001/XInclude'><xi:include href='absent.xml'/></Thread>",
        ERROR_INPUT, "unknown element include");
    ck_assert_str_eq(dxl_text(tree_of(arena, "<Comment> </Comment>"), ATTR_Text), " ");
    ck_assert_int_eq(calls, 0);
}

TEST(the_hosts_error_handlers_hear_nothing_and_stay_in_place)
{
    xmlSetGenericErrorFunc(NULL, count_message);
    xmlSetStructuredErrorFunc(&calls, (xmlStructuredErrorFunc)count_error);
    tree_of(arena, "<dxl:Thread/>");
    assert_raises(arena, read_tree, "<Thread>", ERROR_INPUT, "malformed XML");
    assert_raises(arena, read_tree, "<?xml version='1.0' encoding='EUC-JP'?><Comment>\xff\xff</Comment>",
                  ERROR_INPUT, "malformed XML");
    ck_assert_int_eq(calls, 0);
    ck_assert(xmlStructuredError == (xmlStructuredErrorFunc)count_error &&
              xmlStructuredErrorContext == &calls);
}

static int allocations_to_failure;

static void *failing_realloc(void *memory, size_t size)
{
    return --allocations_to_failure == 0 ? NULL : realloc(memory, size);
}

static void *failing_malloc(size_t size)
{
    return failing_realloc(NULL, size);
}

static char *failing_strdup(const char *text)
{
    char *copy = failing_malloc(strlen(text) + 1);

    return copy ? memcpy(copy, text, strlen(text) + 1) : NULL;
}

typedef struct Comparing {
    const char *xml;
    const DxlNode *expected;
} Comparing;

static void read_and_compare(Arena *arena, const void *argument)
{
    const Comparing *comparing = argument;

    ck_assert(trees_equal(tree_of(arena, comparing->xml), comparing->expected));
}

TEST(any_allocation_inside_libxml2_may_fail)
{
    const char *xml = replaced(arena, example_text(arena, "customer_lookup"), "\"name\"", "\"R&amp;D\"");
    Comparing comparing = { xml, tree_of(arena, xml) };
    int turn = 0;

    xmlSetGenericErrorFunc(NULL, count_message);
    xmlMemSetup(free, failing_malloc, failing_realloc, failing_strdup);
    do {
        allocations_to_failure = ++turn;

        Error error = test_catch(arena, read_and_compare, &comparing);
        ck_assert_msg(error.kind == ERROR_MEMORY || error.kind == ERROR_NONE, "turn %d: %s", turn,
                      error.message);
    } while (allocations_to_failure <= 0);
    ck_assert(turn > 10 && calls == 0);
}
