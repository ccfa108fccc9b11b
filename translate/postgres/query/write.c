/* INSERT, UPDATE and DELETE in a plan for segments, where the optimizer must see the write to place its rows.
 */
#include "translate/postgres/query/level.h"

static List *list_own_columns(const Source *source)
{
    List *columns = NIL;

    FOR_EACH (Column, column, source->columns)
        if (column)
            columns = lappend(columns, column);
    return columns;
}

/* An INSERT's targets are all of the table's columns by now, and an UPDATE's are named after those it sets.
 */
static List *list_new_values(Level *level, const Source *target, List *results)
{
    List *values = NIL;

    FOR_EACH (Column, column, list_own_columns(target)) {
        Column *value = column;

        FOR_EACH (TargetEntry, entry, level->query->targetList)
            if (entry->resname && strcmp(entry->resname, column->name) == 0)
                value = list_nth(results, PLACE_OF(entry));
        values = lappend(values, value);
    }
    return values;
}

Rows write_to_dxl(Level *level)
{
    static const DxlTag tags[] = {
        [CMD_INSERT] = DXL_LogicalInsert, [CMD_UPDATE] = DXL_LogicalUpdate, [CMD_DELETE] = DXL_LogicalDelete
    };
    const Query *query = level->query;
    const Source *scanned = &level->sources[query->resultRelation];
    Source written = { .entry = scanned->entry };
    Arena *arena = level->arena;
    DxlNode *write = dxl_new(arena, tags[query->commandType]);

    dxl_add(arena, write, table_describe(level, &written));

    const TupleConstr *constraints = RelationGetDescr(written.table)->constr;
    if (query->returningList || query->withCheckOptions || written.table->trigdesc ||
        (constraints && constraints->has_generated_stored))
        statement_refuse(level->statement, FALLBACK_NOT_PORTABLE,
                         "RETURNING, a check option, a trigger or a generated column");

    Rows rows = select_to_dxl(level, ORDER_IGNORED);
    dxl_add(arena, write, rows.node);
    if (query->commandType != CMD_DELETE)
        dxl_set_ints(
            arena, write, ATTR_InsertColumns,
            column_ids(arena, list_new_values(level, query->commandType == CMD_INSERT ? &written : scanned,
                                              rows.columns)));
    if (query->commandType != CMD_INSERT) {
        dxl_set_ints(arena, write, ATTR_DeleteColumns, column_ids(arena, list_own_columns(scanned)));
        dxl_set_int(arena, write, ATTR_CtidCol, scanned->system_columns[-SelfItemPointerAttributeNumber]->id);
        dxl_set_int(arena, write, ATTR_SegmentIdCol, scanned->system_columns[0]->id);
    }
    return (Rows){ write, NIL };
}
