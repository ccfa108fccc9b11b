#include "gpopt/memo/memo.h"

Memo *memo_new(Optimizer *opt)
{
    Memo *memo = ARENA_NEW(opt->arena, Memo);

    memo->opt = opt;
    memo->cte_bodies = ARENA_ARRAY(opt->arena, Group *, opt->ctes.count);
    return memo;
}

static bool same_bytes(const void *a, const void *b, size_t size)
{
    return a == b || !size || !memcmp(a, b, size);
}

static bool same_items(ProjectionList a, ProjectionList b)
{
    for (uint32_t i = 0; i < a.count && a.count == b.count; i++)
        if (a.items[i].column != b.items[i].column || a.items[i].value != b.items[i].value)
            return false;
    return a.count == b.count;
}

static bool member_matches(const void *item, const void *key)
{
    const Member *x = item;
    const Member *y = key;
    const Expr *a = x->expr;
    const Expr *b = y->expr;

    return a->op == b->op && a->variant == b->variant && a->predicate == b->predicate &&
           a->order == b->order && a->detail == b->detail && x->input_count == y->input_count &&
           a->args.count == b->args.count && a->columns.count == b->columns.count &&
           same_items(a->items, b->items) &&
           same_bytes(x->inputs, y->inputs, x->input_count * sizeof(Group *)) &&
           same_bytes(a->args.items, b->args.items, a->args.count * sizeof(Scalar *)) &&
           same_bytes(a->columns.items, b->columns.items, a->columns.count * sizeof(ColId));
}

static uint32_t member_hash(const Member *member)
{
    const Expr *expr = member->expr;
    uint32_t hash = hash_mix(expr->op, expr->predicate ? expr->predicate->id : 0);

    if (expr->columns.count)
        hash = hash_mix(hash, expr->columns.items[0]);
    for (uint32_t i = 0; i < member->input_count; i++)
        hash = hash_mix(hash, member->inputs[i]->id);
    return hash;
}

static Group *insert_cte_body(Memo *memo, const Cte *cte)
{
    if (!memo->cte_bodies[cte->id])
        memo->cte_bodies[cte->id] = memo_insert(memo, cte->body, cte_used_columns(memo->opt, cte));
    return memo->cte_bodies[cte->id];
}

/* The member for a tree's root, with its inputs in the memo. */
static Member member_for(Memo *memo, const Expr *expr, ColSet needed)
{
    Arena *arena = memo->opt->arena;
    bool has_cte = expr->op == OP_WITH || expr->op == OP_CONSUMER;
    Member member = { expr, .subqueries = expr_subqueries(memo->opt, expr), .made_by = memo->firing };

    gpos_check_stack(arena->task);
    member.input_count = expr->inputs.count + has_cte + member.subqueries.count;
    member.inputs = arena_alloc(arena, member.input_count * sizeof(Group *));

    /* Right to left, since a lateral input needs columns of the one before it. */
    needed = bitset_union(arena, needed, expr->props.reads);
    for (uint32_t i = expr->inputs.count; i-- > 0;) {
        member.inputs[i] = memo_insert(memo, expr_input(expr, i), needed);
        needed = bitset_union(arena, needed, expr_input(expr, i)->props.outer);
    }

    Group **extra = member.inputs + expr->inputs.count;
    if (has_cte)
        *extra++ = insert_cte_body(memo, expr->cte);
    for (uint32_t i = 0; i < member.subqueries.count; i++) {
        const Scalar *subquery = member.subqueries.items[i];

        *extra++ = memo_insert(memo, subquery_body(subquery->subquery), subquery_needs(memo->opt, subquery));
    }
    return member;
}

static void add_member(Memo *memo, Group *group, Member model, uint32_t hash)
{
    Member *member = arena_copy(memo->opt->arena, &model, sizeof model);

    member->group = group;
    vector_push(memo->opt->arena, &group->members, member);
    hash_set_add(memo->opt->arena, &memo->members, hash, member);
    if (member->expr->op == OP_LIMIT || member->expr->op == OP_WINDOW)
        memo_announce_limit(memo, member);
}

Group *memo_insert(Memo *memo, const Expr *tree, ColSet needed)
{
    Arena *arena = memo->opt->arena;

    if (tree->op == OP_GROUP)
        return tree->group;
    needed = bitset_intersect(arena, needed, tree->props.outputs);

    Member model = member_for(memo, tree, needed);
    uint32_t hash = member_hash(&model);
    const Member *known = hash_set_find(&memo->members, hash, member_matches, &model);

    /* A group is planned for the columns that it was first asked for, so it serves no parent that needs more.
     */
    if (known && bitset_is_subset(needed, known->group->needed))
        return known->group;

    Group *group = ARENA_NEW(arena, Group);
    group->id = memo->groups.count;
    group->reference.op = OP_GROUP;
    group->reference.group = group;
    group->reference.props = tree->props;
    group->needed = needed;
    vector_push(arena, &memo->groups, group);
    add_member(memo, group, model, hash);
    return group;
}

void memo_add(Memo *memo, Group *group, const Expr *tree)
{
    if (tree->op == OP_GROUP)
        return;

    Member model = member_for(memo, tree, group->needed);
    uint32_t hash = member_hash(&model);
    const Member *known = hash_set_find(&memo->members, hash, member_matches, &model);

    if (!known || known->group != group)
        add_member(memo, group, model, hash);
}
