/* The loop that all joins share, and NestedLoopJoin, whose candidates are a rescan of its inner side. */
#include "executor/operators/join.h"

void join_read_type(Builder *builder, Join *join, const JoinMethods *methods)
{
    static const char *const NAMES[] = { "Inner",
                                         "Left",
                                         "Right",
                                         "Full",
                                         "In",
                                         "LeftAntiSemiJoin",
                                         "LeftAntiSemiJoinNotIn",
                                         "RightAntiSemiJoin" };
    const DxlNode *node = join->op.node;

    join->methods = methods;
    while (join->type < COUNT_OF(NAMES) && !dxl_text_is(node, ATTR_JoinType, NAMES[join->type]))
        join->type++;
    if (join->type == COUNT_OF(NAMES) || (join_keeps_unmatched_inner(join->type) && !methods->next_unmatched))
        builder_reject(builder, node, "a %s cannot be of type %s", dxl_tag_name(node->tag),
                       dxl_text(node, ATTR_JoinType));
}

static bool candidate_matches(Cursor *cursor, const Join *join)
{
    if (!join->condition)
        return true;

    SqlValue value = cursor_eval(cursor, join->condition);
    return datum_is_null(value) ? join->null_matches : value.integer != 0;
}

/* Returns whether the current outer row gives another row. */
static bool next_for_outer_row(JoinCursor *self, const Join *join)
{
    Cursor *cursor = &self->cursor;

    while (join->methods->next_candidate(self)) {
        cursor_tick(cursor);
        if (!candidate_matches(cursor, join))
            continue;
        self->outer_matched = true;
        if (self->inner_matched)
            *self->inner_matched = true;
        if (join->type <= JOIN_FULL)
            return true;
        if (join->type != JOIN_RIGHT_ANTI)
            break;
    }
    self->phase = JOIN_AT_OUTER;
    if (self->outer_matched || !join_keeps_unmatched_outer(join->type))
        return self->outer_matched && join->type == JOIN_SEMI;
    row_restore_nulls(cursor->inputs[1]->op->output, cursor->slots);
    return true;
}

bool join_next(Cursor *cursor)
{
    JoinCursor *self = (JoinCursor *)cursor;
    const Join *join = (const Join *)cursor->op;

    while (self->phase <= JOIN_AT_CANDIDATES) {
        if (self->phase == JOIN_AT_CANDIDATES) {
            if (next_for_outer_row(self, join))
                return true;
        } else if (!cursor_next(cursor->inputs[0])) {
            self->phase = join_keeps_unmatched_inner(join->type) ? JOIN_AT_UNMATCHED : JOIN_AT_END;
        } else if (join->methods->probe(self)) {
            self->phase = JOIN_AT_CANDIDATES;
            self->outer_matched = false;
        }
    }
    if (self->phase == JOIN_AT_END || !join->methods->next_unmatched(self))
        return false;
    row_restore_nulls(cursor->inputs[0]->op->output, cursor->slots);
    return true;
}

static void nested_loop_start(Cursor *cursor)
{
    ((JoinCursor *)cursor)->phase = JOIN_AT_OUTER;
}

static bool nested_loop_probe(JoinCursor *self)
{
    cursor_rewind(self->cursor.inputs[1]);
    return true;
}

static bool nested_loop_next_candidate(JoinCursor *self)
{
    return cursor_next(self->cursor.inputs[1]);
}

Operator *nested_loop_build(Builder *builder, const DxlNode *node)
{
    static const OperatorMethods methods = { sizeof(Join), sizeof(JoinCursor), nested_loop_start, join_next };
    static const JoinMethods join_methods = { nested_loop_probe, nested_loop_next_candidate };
    Join *join = operator_new(builder, node, &methods);
    Scope outer = operator_add_input(builder, &join->op, 0);
    Scope references = { outer.columns, builder->outer };

    builder->outer = &references;
    Scope inner = operator_add_input(builder, &join->op, 1);
    builder->outer = references.next;

    outer.next = &inner;
    join_read_type(builder, join, &join_methods);
    join->condition =
        builder_compile(builder, builder_read_all(builder, &outer, dxl_find(node, DXL_JoinFilter)));
    join->null_matches = join->type == JOIN_NOT_IN;
    operator_finish(builder, &join->op, &outer);
    return &join->op;
}
