/* A table in FROM, with the tables that inherit from it. */
#include "translate/postgres/catalog/catalog.h"
#include "translate/postgres/query/level.h"

#include <access/sysattr.h>
#include <access/xlog.h>
#include <catalog/heap.h>
#include <catalog/pg_inherits.h>
#include <optimizer/clauses.h>
#include <rewrite/rewriteManip.h>

Column *table_column(Level *level, Source *source, AttrNumber attribute)
{
    Column **column = attribute < 0 ? &source->system_columns[-attribute]
                                    : (Column **)&lfirst(list_nth_cell(source->columns, attribute - 1));

    if (*column)
        return *column;
    if (!source->described)
        statement_refuse(level->statement, FALLBACK_SYSTEM_COLUMN, NULL);

    const FormData_pg_attribute *form = attribute < 0
                                            ? SystemAttributeDefinition(attribute)
                                            : TupleDescAttr(RelationGetDescr(source->table), attribute - 1);
    if (form->attgenerated && form->attgenerated != ATTRIBUTE_GENERATED_STORED)
        statement_refuse(level->statement, FALLBACK_VIRTUAL_COLUMN, NULL);
    *column =
        column_make(level->unit, NameStr(form->attname), form->atttypid, form->atttypmod, form->attcollation);
    column_describe(level->unit, source->described, *column, attribute);
    return *column;
}

static void open_table(Level *level, Source *source)
{
    const RangeTblEntry *entry = statement_entry(level->statement, source->entry);

    source->table = statement_open(level->statement, entry->relid, NoLock);
    if (entry->relkind == RELKIND_FOREIGN_TABLE)
        statement_refuse(level->statement, FALLBACK_FOREIGN_TABLE, NULL);
    if (!source->table->rd_tableam && entry->relkind != RELKIND_PARTITIONED_TABLE)
        statement_refuse(level->statement, FALLBACK_OPTIMIZER, "a relation that is no table");
    if (!RelationIsPermanent(source->table) && RecoveryInProgress())
        statement_refuse(level->statement, FALLBACK_OPTIMIZER, "an unlogged table during recovery");
    for (int i = 0; i < RelationGetNumberOfAttributes(source->table); i++)
        source->columns = lappend(source->columns, NULL);
}

/* Greenplum's executor expects a table's columns to be described in full. */
static void describe_all_columns(Level *level, Source *source)
{
    for (int i = 0; i < RelationGetNumberOfAttributes(source->table); i++)
        if (!TupleDescAttr(RelationGetDescr(source->table), i)->attisdropped)
            table_column(level, source, i + 1);
    for (AttrNumber number = -1; number > FirstLowInvalidHeapAttributeNumber; number--)
        table_column(level, source, number);
    source->system_columns[0] = column_make(level->unit, "gp_segment_id", INT4OID, -1, InvalidOid);
    column_describe(level->unit, source->described, source->system_columns[0], SEGMENT_ATTRIBUTE);
}

static void scan_table(Level *level, Source *source, List *predicate)
{
    Arena *arena = level->arena;

    source->node = dxl_new(arena, DXL_LogicalGet);

    DxlNode *descriptor = dxl_add_new(arena, source->node, DXL_TableDescriptor);
    dxl_set_mdid(arena, descriptor, ATTR_Mdid,
                 catalog_table_mdid(level->statement, source->table, predicate));
    dxl_set_text(arena, descriptor, ATTR_TableName, RelationGetRelationName(source->table));
    source->described = dxl_add_new(arena, descriptor, DXL_Columns);
    if (statement_is_portable(level->statement)) {
        describe_all_columns(level, source);
    } else {
        dxl_set_text(arena, descriptor, ATTR_Alias,
                     statement_entry(level->statement, source->entry)->eref->aliasname);
        statement_attach(level->statement, descriptor, makeInteger((int)source->entry));
        /* When a row to be written has changed meanwhile, only one scan is given its new version. */
        if (source->entry == level->statement->target)
            dxl_set_flag(arena, descriptor, ATTR_IsScannedOnce, true);
    }
}

const DxlNode *table_describe(Level *level, Source *source)
{
    open_table(level, source);
    scan_table(level, source, NIL);
    return dxl_child(source->node, 0);
}

/* Privileges are checked on the parent alone. */
static Index add_heir_entry(Statement *statement, Index parent, Oid heir)
{
    const RangeTblEntry *model = statement_entry(statement, parent);
    RangeTblEntry *entry = makeNode(RangeTblEntry);

    entry->rtekind = RTE_RELATION;
    entry->relid = heir;
    entry->relkind = get_rel_relkind(heir);
    entry->rellockmode = model->rellockmode;
    entry->eref = makeAlias(model->eref->aliasname, NIL);
    entry->alias = entry->eref;
    return statement_add_entry(statement, entry);
}

static Rows scan_heir(Level *level, const Source *parent, Oid heir, List *attributes)
{
    Source source = { .entry = add_heir_entry(level->statement, parent->entry, heir) };
    List *columns = NIL;

    open_table(level, &source);
    scan_table(level, &source, NIL);
    FOR_EACH (const FormData_pg_attribute, attribute, attributes) {
        AttrNumber number =
            attribute->attnum < 0 ? attribute->attnum : get_attnum(heir, NameStr(attribute->attname));
        columns = lappend(columns, table_column(level, &source, number));
    }
    return (Rows){ source.node, columns };
}

static void scan_family(Level *level, Source *source, List *family)
{
    List *attributes = list_make2((void *)SystemAttributeDefinition(SelfItemPointerAttributeNumber),
                                  (void *)SystemAttributeDefinition(TableOidAttributeNumber));
    Rows *inputs = PALLOC_ARRAY(Rows, list_length(family));
    List *columns = NIL;
    int count = 0;

    for (int i = 0; i < RelationGetNumberOfAttributes(source->table); i++)
        if (!TupleDescAttr(RelationGetDescr(source->table), i)->attisdropped)
            attributes = lappend(attributes, TupleDescAttr(RelationGetDescr(source->table), i));
    for (int i = 0; i < list_length(family); i++)
        if (!RELATION_IS_OTHER_TEMP(statement_open(level->statement, list_nth_oid(family, i), NoLock)))
            inputs[count++] = scan_heir(level, source, list_nth_oid(family, i), attributes);
    FOR_EACH (const FormData_pg_attribute, attribute, attributes) {
        Column *column = column_make_like(level->unit, list_nth(inputs[0].columns, PLACE_OF(attribute)));

        if (attribute->attnum < 0)
            source->system_columns[-attribute->attnum] = column;
        else
            lfirst(list_nth_cell(source->columns, attribute->attnum - 1)) = column;
        columns = lappend(columns, column);
    }
    source->node = rows_combine(level->unit, DXL_UnionAll, columns, inputs, count);
}

/* An indexed expression is known to work on every row, so it may be computed in the scan. Where an outer join
 * supplies NULLs, it must give NULL for them. Behind a barrier it could reveal hidden rows. */
static void offer_indexed(Level *level, int index, bool is_nullable)
{
    Source *source = &level->sources[index];

    if (statement_is_portable(level->statement) || rt_fetch(index, level->query->rtable)->securityQuals)
        return;
    FOR_EACH (Node, expression, catalog_indexed_expressions(source->table)) {
        bool is_usable =
            contain_var_clause(expression) && !(is_nullable && contain_nonstrict_functions(expression));

        ChangeVarNodes(expression, 1, index, 0);
        source->indexed = lappend(source->indexed, is_usable ? expression : NULL);
        source->columns = lappend(source->columns, NULL);
        level->has_indexed = true;
    }
}

static Node *replace_indexed(Node *node, void *context)
{
    Level *level = context;

    if (!node || IsA(node, Var) || IsA(node, Const) || IsA(node, Aggref))
        return node;
    for (int index = 1; index <= list_length(level->query->rtable); index++) {
        Source *source = &level->sources[index];

        FOR_EACH (Node, expression, source->indexed) {
            if (!equal(expression, node))
                continue;

            int attribute = RelationGetNumberOfAttributes(source->table) + PLACE_OF(expression) + 1;
            Column **column = (Column **)&lfirst(list_nth_cell(source->columns, attribute - 1));
            if (!*column) {
                *column = column_make_for(level->unit, NULL, node);
                column_describe(level->unit, source->described, *column, attribute);
            }
            return column_as_expression(*column);
        }
    }
    return expression_tree_mutator(node, replace_indexed, level);
}

Node *table_replace_indexed(Level *level, Node *prepared)
{
    return level->has_indexed ? replace_indexed(prepared, level) : prepared;
}

static void scan_alone(Level *level, int index, bool is_nullable)
{
    Source *source = &level->sources[index];
    /* PostgreSQL can prove more of a partial index's predicate than DXL can say, and across a barrier. */
    bool wants_terms = !statement_is_portable(level->statement) && catalog_has_partial_index(source->table);
    List *terms = wants_terms ? copyObject(from_terms_filtering(level, index)) : NIL;

    ChangeVarNodes((Node *)terms, index, 1, 0);
    scan_table(level, source, terms);
    offer_indexed(level, index, is_nullable);
}

void table_to_dxl(Level *level, int index, bool is_nullable)
{
    const RangeTblEntry *entry = rt_fetch(index, level->query->rtable);
    Source *source = &level->sources[index];
    List *family = NIL;

    if (entry->tablesample)
        statement_refuse(level->statement, FALLBACK_TABLESAMPLE, NULL);
    open_table(level, source);
    if (entry->relkind == RELKIND_PARTITIONED_TABLE && !entry->inh) {
        /* ONLY of a partitioned table: its columns, and no rows. */
        scan_table(level, source, NIL);
        source->node =
            rows_select(level->arena, expression_to_dxl(level, makeBoolConst(false, false)), source->node);
        return;
    }
    if (entry->inh && entry->relkind == RELKIND_RELATION && source->table->rd_rel->relhassubclass)
        family = find_all_inheritors(entry->relid, entry->rellockmode, NULL);
    if (list_length(family) <= 1)
        scan_alone(level, index, is_nullable);
    else if (source->entry == level->statement->target)
        statement_refuse(level->statement, FALLBACK_DML_TARGET, NULL);
    else if (RELATION_IS_OTHER_TEMP(source->table))
        statement_refuse(level->statement, FALLBACK_OPTIMIZER, "another session's temporary table");
    else
        scan_family(level, source, family);
}
