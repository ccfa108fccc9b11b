/* The leaves of a partitioned table. PostgreSQL's own code opens them, maps their columns and prunes them by
 * what DXL cannot express: hashes, expressions, and values that are known only when the plan runs. */
#include "translate/postgres/plan/builder.h"

#include <catalog/pg_inherits.h>
#include <optimizer/appendinfo.h>
#include <optimizer/clauses.h>
#include <optimizer/cost.h>
#include <optimizer/inherit.h>
#include <optimizer/pathnode.h>
#include <optimizer/restrictinfo.h>
#include <partitioning/partprune.h>
#include <utils/builtins.h>

static void list_leaves(Expansion *expansion, RelOptInfo *table)
{
    if (IS_DUMMY_REL(table))
        return;
    if (planner_rt_fetch(table->relid, expansion->root)->relkind != RELKIND_PARTITIONED_TABLE)
        expansion->leaves = lappend(expansion->leaves, table);
    for (int part = -1; (part = bms_next_member(table->live_parts, part)) >= 0;)
        if (table->part_rels[part])
            list_leaves(expansion, table->part_rels[part]);
}

static List *usable_for_pruning(List *conditions)
{
    List *usable = NIL;

    FOR_EACH (Node, condition, conditions)
        if (!contain_subplans(condition))
            usable = lappend(usable, condition);
    return usable;
}

/* Its range table is the plan's, so the entries that it adds for the leaves are final. */
static PlannerInfo *make_root(Statement *statement)
{
    PlannerInfo *root = statement_make_root(statement->root->glob);

    root->parse->rtable = root->glob->finalrtable;
#if PG_VERSION_NUM >= 160000
    root->parse->rteperminfos = root->glob->finalrteperminfos;
#endif
    setup_simple_rel_arrays(root);
    return root;
}

/* The branches of a partition-wise join scan one table many times, and its leaves are opened only once. */
static const Expansion *find_expanded(const Builder *builder, Index entry, List *conditions)
{
    FOR_EACH (Expansion, known, builder->expansions)
        if (known->table->relid == entry && equal(known->conditions, conditions))
            return known;
    return NULL;
}

Expansion *expansion_new(Builder *builder, Index entry, List *conditions)
{
    Expansion *expansion = PALLOC_NEW(Expansion);
    const Expansion *known = find_expanded(builder, entry, conditions);

    builder->expansions = lappend(builder->expansions, expansion);
    if (known) {
        *expansion = (Expansion){ known->root, known->table, known->conditions, .first_gate = -1 };
        list_leaves(expansion, expansion->table);
        return expansion;
    }

    PlannerInfo *root = make_root(builder->statement);
    PlannerGlobal *plan = root->glob;
    RangeTblEntry *parent = statement_entry(builder->statement, entry);

    *expansion = (Expansion){ root, .conditions = conditions, .first_gate = -1 };
    expansion->table = build_simple_rel(root, (int)entry, NULL);
    if (!parent->inh)
        return expansion;
    FOR_EACH (Expr, condition, usable_for_pruning(conditions))
        expansion->table->baserestrictinfo =
            lappend(expansion->table->baserestrictinfo, make_simple_restrictinfo(root, condition));
    expand_inherited_rtentry(root, expansion->table, parent, entry);
    plan->finalrtable = root->parse->rtable;
    FOR_EACH (AppendRelInfo, child, root->append_rel_list) {
        plan->relationOids =
            lappend_oid(plan->relationOids, planner_rt_fetch(child->child_relid, root)->relid);
        plan->appendRelations = lappend(plan->appendRelations, child);
    }
    list_leaves(expansion, expansion->table);
    return expansion;
}

void expansion_keep_listed(Expansion *expansion, const DxlNode *partitions)
{
    uint32_t count = partitions->children.count;
    Oid *listed = PALLOC_ARRAY(Oid, count);
    List *kept = NIL;

    for (uint32_t i = 0; i < count; i++)
        listed[i] = dxl_oid(dxl_child(partitions, i), ATTR_Mdid);
    qsort(listed, count, sizeof *listed, oid_cmp);
    FOR_EACH (RelOptInfo, leaf, expansion->leaves)
        if (bsearch(&planner_rt_fetch(leaf->relid, expansion->root)->relid, listed, count, sizeof *listed,
                    oid_cmp))
            kept = lappend(kept, leaf);
    expansion->leaves = kept;
}

List *scanned_translate(const Scanned *scanned, List *expressions)
{
    const Expansion *expansion = scanned->expansion;

    if (!expansion || !expressions)
        return expressions;
#if PG_VERSION_NUM >= 160000
    return (List *)adjust_appendrel_attrs_multilevel(expansion->root, (Node *)expressions, scanned->leaf,
                                                     expansion->table);
#else
    return (List *)adjust_appendrel_attrs_multilevel(expansion->root, (Node *)expressions,
                                                     scanned->leaf->relids, expansion->table->relids);
#endif
}

Node *expansion_plan_pruning(Builder *builder, const Expansion *expansion, List *conditions)
{
    List *paths = NIL;

    conditions = usable_for_pruning(conditions);
    if (!conditions || !enable_partition_pruning)
        return NULL;
    FOR_EACH (RelOptInfo, leaf, expansion->leaves) {
        Path *path = makeNode(Path);

        path->parent = leaf;
        paths = lappend(paths, path);
    }
#if PG_VERSION_NUM >= 180000
    PlannerGlobal *plan = builder->root->glob;

    if (make_partition_pruneinfo(expansion->root, expansion->table, paths, conditions) < 0)
        return NULL;
    plan->partPruneInfos = lappend(plan->partPruneInfos, llast(expansion->root->partPruneInfos));
    return (Node *)makeInteger(list_length(plan->partPruneInfos) - 1);
#else
    (void)builder;
    return (Node *)make_partition_pruneinfo(expansion->root, expansion->table, paths, conditions);
#endif
}

PartitionPruneInfo *expansion_pruning_steps(Builder *builder, Node *pruning)
{
#if PG_VERSION_NUM >= 180000
    return list_nth(builder->root->glob->partPruneInfos, intVal(pruning));
#else
    (void)builder;
    return (PartitionPruneInfo *)pruning;
#endif
}

static void attach_pruning(Plan *plan, const RelOptInfo *table, Node *pruning)
{
    Append *append = (Append *)plan;
    MergeAppend *merge = (MergeAppend *)plan;

    *(IsA(plan, Append) ? &append->apprelids : &merge->apprelids) = table->relids;
#if PG_VERSION_NUM >= 180000
    *(IsA(plan, Append) ? &append->part_prune_index : &merge->part_prune_index) =
        pruning ? intVal(pruning) : -1;
#else
    *(IsA(plan, Append) ? &append->part_prune_info : &merge->part_prune_info) = (PartitionPruneInfo *)pruning;
#endif
}

Plan *expansion_append(Builder *builder, Expansion *expansion, List *scans, List *conditions, Keys merged_by)
{
    Node *pruning = expansion_plan_pruning(builder, expansion, conditions);

    if (list_length(scans) == 1 && !pruning && !expansion->selectors.count)
        return linitial(scans);
    expansion->append = plan_append(scans, merged_by);
    attach_pruning(expansion->append, expansion->table, pruning);
    return expansion->append;
}

static bool is_expanded(const Builder *builder, Index entry)
{
    FOR_EACH (Expansion, expansion, builder->expansions)
        if (expansion->table->relid == entry)
            return true;
    return false;
}

void expansion_watch_unread(Builder *builder, int entry_count)
{
    PlannerGlobal *plan = builder->root->glob;

    for (int index = 1; index <= entry_count; index++) {
        const RangeTblEntry *entry = statement_entry(builder->statement, index);

        if (entry->relkind == RELKIND_PARTITIONED_TABLE && entry->inh && !is_expanded(builder, index))
            plan->relationOids =
                list_concat(plan->relationOids, find_all_inheritors(entry->relid, NoLock, NULL));
    }
}
