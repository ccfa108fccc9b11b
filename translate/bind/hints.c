/* A PlanHint element. A hint that makes no sense is passed over with a warning, as a comment would be. */
#include "gpopt/rules/hints.h"
#include "translate/bind/binder.h"

typedef struct HintReader {
    Binder *binder;
    VECTOR(Hint) hints;
    const char *text; /* of the hint that is being read */
} HintReader;

uint64_t binder_alias_bit(const Binder *binder, const char *alias)
{
    for (uint32_t i = 0; i < binder->hinted_aliases.count; i++)
        if (!strcmp(binder->hinted_aliases.items[i], alias))
            return (uint64_t)1 << i;
    return OTHER_ALIASES;
}

/* The bit of the name at *text, which moves past it; 0 when there is none, or no bit is left. */
static uint64_t read_alias(Binder *binder, const char **text, const char *delimiters)
{
    size_t length = strcspn(*text, delimiters);
    const char *alias = arena_strndup(binder->arena, *text, length);

    *text += length;
    if (length && binder_alias_bit(binder, alias) == OTHER_ALIASES &&
        binder->hinted_aliases.count < HINTED_ALIAS_LIMIT)
        vector_push(binder->arena, &binder->hinted_aliases, alias);
    return binder_alias_bit(binder, alias) & ~OTHER_ALIASES;
}

static uint64_t read_alias_list(Binder *binder, const char *text)
{
    uint64_t aliases = 0;

    for (;; text++) {
        uint64_t alias = read_alias(binder, &text, ",");

        if (!alias || !*text)
            return alias ? aliases | alias : 0;
        aliases |= alias;
    }
}

static void add_hint(HintReader *reader, Hint hint)
{
    hint.text = reader->text;
    vector_push(reader->binder->arena, &reader->hints, hint);
}

/* "a b c" joins from the left, each pair either way round. "((a b) c)" also puts each first side outside.
 * Returns the aliases up to the closing parenthesis or the end, or 0 if they make no sense. */
static uint64_t read_order(HintReader *reader, const char **text, bool directed)
{
    uint64_t joined = 0;

    gpos_check_stack(reader->binder->opt->task);
    while (*(*text += strspn(*text, " ")) && **text != ')') {
        uint64_t next;

        if (**text == '(') {
            ++*text;
            next = read_order(reader, text, true);
        } else {
            next = read_alias(reader->binder, text, " ()");
        }
        if (!next || next & joined)
            return 0;
        if (joined)
            add_hint(reader,
                     (Hint){ HINT_ORDER, .aliases = joined | next, .outer = joined, .directed = directed });
        joined |= next;
    }
    if ((**text == ')') != directed)
        return 0;
    *text += directed;
    return joined;
}

static bool read_operator(HintReader *reader, const DxlNode *node, const char *name, HintKind kind)
{
    static const struct {
        const char *name;
        HintKind kind;
        PhysicalOperator op;
    } operators[] = {
        { "SeqScan", HINT_SCAN, PLAN_TABLE_SCAN },
        { "IndexScan", HINT_SCAN, PLAN_INDEX_SCAN },
        { "IndexOnlyScan", HINT_SCAN, PLAN_INDEX_ONLY_SCAN },
        { "BitmapScan", HINT_SCAN, PLAN_BITMAP_SCAN },
        { "HashJoin", HINT_METHOD, PLAN_HASH_JOIN },
        { "MergeJoin", HINT_METHOD, PLAN_MERGE_JOIN },
        { "NestedLoopJoin", HINT_METHOD, PLAN_NESTED_LOOP },
        { "NestLoop", HINT_METHOD, PLAN_NESTED_LOOP },
    };
    bool against = !strncmp(name, "No", 2);
    uint64_t aliases = read_alias_list(reader->binder, dxl_text(node, ATTR_Alias));

    for (size_t i = 0; i < COUNT_OF(operators) && aliases; i++) {
        if (operators[i].kind == kind && !strcmp(operators[i].name, against ? name + 2 : name)) {
            add_hint(reader, (Hint){ kind, .aliases = aliases, .op = operators[i].op, .against = against,
                                     .index = dxl_text(node, ATTR_IndexName) });
            return true;
        }
    }
    return false;
}

static bool read_rows(HintReader *reader, const DxlNode *node)
{
    double rows = dxl_real(node, ATTR_Rows);
    Hint hint = { HINT_ROWS, .aliases = read_alias_list(reader->binder, dxl_text(node, ATTR_Alias)),
                  .factor = 1 };

    if (dxl_text_is(node, ATTR_Kind, "Multi"))
        hint.factor = rows;
    else if (dxl_text_is(node, ATTR_Kind, "Sub"))
        hint.addend = -rows;
    else if (dxl_text_is(node, ATTR_Kind, "Add"))
        hint.addend = rows;
    else if (dxl_text_is(node, ATTR_Kind, "Absolute"))
        hint.factor = 0, hint.addend = rows;
    else
        return false;
    add_hint(reader, hint);
    return hint.aliases && rows >= 0 && rows < 1e100;
}

static bool read_hint(HintReader *reader, const DxlNode *node)
{
    const char *leading = dxl_text(node, ATTR_Leading);
    const char *name = dxl_text(node, node->tag == DXL_ScanHint ? ATTR_OperatorName : ATTR_JoinType);

    reader->text = arena_printf(reader->binder->arena, "%s(%s)",
                                node->tag == DXL_JoinHint  ? "Leading"
                                : node->tag == DXL_RowHint ? "Rows"
                                                           : name,
                                node->tag == DXL_JoinHint ? leading : dxl_text(node, ATTR_Alias));
    if (node->tag == DXL_JoinHint)
        return read_order(reader, &leading, false);
    if (node->tag == DXL_RowHint)
        return read_rows(reader, node);
    return read_operator(reader, node, name, node->tag == DXL_ScanHint ? HINT_SCAN : HINT_METHOD);
}

void bind_hints(Binder *binder, const DxlNode *plan_hint)
{
    HintReader reader = { binder };

    for (uint32_t i = 0; i < plan_hint->children.count; i++) {
        uint32_t count = reader.hints.count;

        if (read_hint(&reader, dxl_child(plan_hint, i)))
            continue;
        reader.hints.count = count;
        vector_push(binder->arena, &binder->opt->warnings,
                    arena_printf(binder->arena, "the hint %s is not understood, and ignored", reader.text));
    }
    binder->opt->hints =
        arena_copy(binder->arena, &(Hints){ reader.hints.items, reader.hints.count }, sizeof(Hints));
}
