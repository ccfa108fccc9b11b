/* Scalars from and to DXL. Columns and subqueries mean different things to each user, who supplies them. */
#pragma once

#include "naucrates/scalar/scalar.h"

typedef struct ScalarReader {
    ScalarPool *pool;
    void *context;
    const Scalar *(*read_column)(void *context, const DxlNode *ident);
    /* For ScalarSubquery, SubqueryExists, SubqueryNotExists, SubqueryAny, SubqueryAll and SubPlan.
     * NULL refuses them. */
    const Scalar *(*read_subquery)(void *context, const DxlNode *node);
} ScalarReader;

/* A faithful reading: nothing is simplified. */
const Scalar *scalar_from_dxl(const ScalarReader *reader, const DxlNode *node);

/* Reads a check or partition constraint of a relation. `by_place` holds a scalar for each of its columns,
 * or NULL for one that the caller lacks; the result is NULL if the constraint reads such a column. */
const Scalar *scalar_from_constraint(ScalarPool *pool, const DxlNode *predicate, const MdRelation *relation,
                                     const Scalar *const *by_place);

typedef struct ScalarWriter {
    ScalarPool *pool;
    Dialect dialect;
    void *context;
    const DxlNode *(*write_column)(void *context, ColId column);
    const DxlNode *(*write_subquery)(void *context, const Scalar *subquery);
} ScalarWriter;

const DxlNode *scalar_to_dxl(const ScalarWriter *writer, const Scalar *scalar);
