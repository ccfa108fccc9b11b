/* WITH. A CTE is translated when it is first read: in place, as a shared producer, or as a recursion. */
#include "translate/postgres/query/level.h"

typedef struct Cte {
    const CommonTableExpr *definition;
    Level *owner;
    int id;        /* of its producer, once it has one */
    List *columns; /* the producer's */
    Recursion *recursion;
    List *imports; /* the recursion's */
} Cte;

/* A recursion is a table function of the outer values that it reads. Its terms see each as a host's constant.
 */
typedef struct Import {
    Unit *owner;
    const DxlNode *value, *stand_in;
    const Node *model;
} Import;

const DxlNode *cte_import(Level *reader, Unit *owner, const DxlNode *value, const Node *model)
{
    if (owner == reader->unit)
        return value;

    List **imports = reader->unit->imports;
    FOR_EACH (Import, known, *imports)
        if (known->value == value)
            return known->stand_in;

    Import *import = PALLOC_NEW(Import);
    Param *argument = makeNode(Param);

    *argument = (Param){ argument->xpr,
                         RECURSION_ARGUMENT,
                         list_length(*imports),
                         exprType(model),
                         exprTypmod(model),
                         exprCollation(model),
                         -1 };
    *import = (Import){ owner, value, expression_opaque(reader, (Node *)argument), model };
    *imports = lappend(*imports, import);
    return import->stand_in;
}

int cte_new_id(Unit *unit)
{
    return column_make(unit, "", BOOLOID, -1, InvalidOid)->id;
}

static DxlNode *make_cte_element(Arena *arena, DxlTag tag, int id)
{
    DxlNode *element = dxl_new(arena, tag);

    dxl_set_int(arena, element, ATTR_CTEId, id);
    return element;
}

void cte_produce(Unit *unit, int id, Rows rows)
{
    DxlNode *producer = make_cte_element(unit->arena, DXL_LogicalCTEProducer, id);

    dxl_set_ints(unit->arena, producer, ATTR_Columns, column_ids(unit->arena, rows.columns));
    dxl_add(unit->arena, producer, rows.node);
    dxl_add(unit->arena, unit->producers, producer);
}

DxlNode *cte_consume(Arena *arena, int id, List *columns)
{
    DxlNode *consumer = make_cte_element(arena, DXL_LogicalCTEConsumer, id);

    dxl_set_ints(arena, consumer, ATTR_Columns, column_ids(arena, columns));
    return consumer;
}

DxlNode *cte_anchor(Arena *arena, int id, const DxlNode *input)
{
    DxlNode *anchor = make_cte_element(arena, DXL_LogicalCTEAnchor, id);

    dxl_add(arena, anchor, input);
    return anchor;
}

static Cte *find_cte(Level *level, const RangeTblEntry *entry)
{
    for (Index i = 0; i < entry->ctelevelsup; i++)
        level = level->outer;
    FOR_EACH (Cte, cte, level->ctes)
        if (strcmp(cte->definition->ctename, entry->ctename) == 0)
            return cte;

    Cte *cte = PALLOC_NEW(Cte);
    FOR_EACH (CommonTableExpr, definition, level->query->cteList)
        if (strcmp(definition->ctename, entry->ctename) == 0)
            cte->definition = definition;
    if (!cte->definition)
        elog(ERROR, "could not find CTE \"%s\"", entry->ctename);
    cte->owner = level;
    level->ctes = lappend(level->ctes, cte);
    return cte;
}

static const DxlNode *term_to_dxl(Cte *cte, Node *term)
{
    Unit *unit = unit_new(cte->owner->statement);
    Level *level = level_new(unit, castNode(Query, cte->definition->ctequery), cte->owner, false);

    unit->imports = &cte->imports;
    level->may_read_outer = true; /* so its own CTEs are copied in place, having no anchor */
    return unit_finish(unit, set_operand_to_dxl(level, term, cte->recursion->operation));
}

static Rows read_recursion(Level *level, Cte *cte, RangeTblEntry *entry)
{
    HostTable *table = PALLOC_NEW(HostTable);

    if (statement_is_portable(level->statement))
        statement_refuse(level->statement, FALLBACK_NOT_PORTABLE, "a recursive CTE");
    if (!cte->recursion) {
        const SetOperationStmt *operation =
            castNode(SetOperationStmt, castNode(Query, cte->definition->ctequery)->setOperations);

        if (cte->owner->may_read_outer && contain_volatile_functions(cte->definition->ctequery))
            statement_refuse(level->statement, FALLBACK_CORRELATED_CTE, NULL);
        cte->recursion = PALLOC_NEW(Recursion);
        *cte->recursion = (Recursion){ cte->definition->ctename, operation };
        cte->recursion->seed = term_to_dxl(cte, operation->larg);
        cte->recursion->step = term_to_dxl(cte, operation->rarg);
    }
    *table = (HostTable){ .entry = entry, .recursion = cte->recursion };

    Rows rows = host_table_to_dxl(level, table, InvalidOid, NIL);
    if (entry->self_reference) { /* scans of the last step's rows would share one position */
        dxl_set_flag(level->arena, rows.node, ATTR_IsScannedOnce, true);
        cte->recursion->last_rows = rows.node;
    }
    FOR_EACH (Import, import, entry->self_reference ? NIL : cte->imports)
        dxl_add(level->arena, rows.node, cte_import(level, import->owner, import->value, import->model));
    return rows;
}

static Rows body_to_dxl(Level *reader, const Cte *cte, bool is_fenced)
{
    Level *level = level_new(reader->unit, castNode(Query, cte->definition->ctequery), cte->owner, false);
    bool is_portable = statement_is_portable(level->statement);
    Rows rows = select_to_dxl(level, is_portable ? ORDER_IGNORED : ORDER_KEPT);

    if (is_fenced && !is_portable)
        rows.node = rows_fence(level, NULL, rows.node);
    return rows;
}

static Rows read_shared(Level *level, Cte *cte, bool is_fenced)
{
    List *columns = NIL;

    if (!cte->id) {
        Rows rows = body_to_dxl(level, cte, is_fenced);

        cte->id = cte_new_id(level->unit);
        cte->columns = rows.columns;
        cte_produce(level->unit, cte->id, rows);
        cte->owner->anchors = lappend_int(cte->owner->anchors, cte->id);
    }
    FOR_EACH (Column, column, cte->columns)
        columns = lappend(columns, column_make_like(level->unit, column));
    return (Rows){ cte_consume(level->arena, cte->id, columns), columns };
}

Rows cte_to_dxl(Level *level, RangeTblEntry *entry)
{
    Cte *cte = find_cte(level, entry);
    const CommonTableExpr *definition = cte->definition;

    if (definition->cterecursive)
        return read_recursion(level, cte, entry);

    bool is_volatile = contain_volatile_functions(definition->ctequery);
    bool is_fenced = is_volatile || definition->ctematerialized == CTEMaterializeAlways;
    bool can_share = cte->owner->unit == level->unit && !cte->owner->may_read_outer;
    bool is_read_again = definition->cterefcount > 1 && definition->ctematerialized != CTEMaterializeNever;

    if (can_share && (is_fenced || is_read_again))
        return read_shared(level, cte, is_fenced);
    if (is_volatile)
        statement_refuse(level->statement, FALLBACK_CORRELATED_CTE, NULL);
    return body_to_dxl(level, cte, is_fenced);
}
