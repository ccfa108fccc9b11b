/* Routing against PostgreSQL's own. A layout file has the server's words, so one text defines both tables. */
#include "tests/partition/model.h"

#include <libpq-fe.h>

enum { ROWS = 300 };

static const struct {
    Oid type;
    const char *value; /* of the number n */
} TYPES[] = {
    { TYPE_BOOL, "n % 2 = 0" },
    { TYPE_INT2, "n * 97" },
    { TYPE_INT4, "n * 7000003" },
    { TYPE_INT8, "n * 30000000000000007" },
    { TYPE_OID, "abs(n) * 14000000::int8" },
    { TYPE_NUMERIC, "n * 10::numeric ^ (n % 9)" },
    { TYPE_FLOAT4, "n / 7.0" },
    { TYPE_FLOAT8, "n / 7.0" },
    { TYPE_TEXT, "left(md5(n::text) || 'é', abs(n) % 35)" },
    { TYPE_VARCHAR, "repeat('x ', abs(n))" },
    { TYPE_BPCHAR, "n || repeat(' ', abs(n) % 3)" },
    { TYPE_NAME, "'n' || n" },
    { TYPE_BYTEA, "int4send(n)" },
    { TYPE_UUID, "md5(n::text)" },
    { TYPE_DATE, "'2000-01-01'::date + n * 101" },
    { TYPE_TIME, "'12:00'::time + n * interval '1.5 s'" },
    { TYPE_TIMESTAMP, "'2000-01-01'::timestamp + n * interval '1001.1 h'" },
    { TYPE_TIMESTAMPTZ, "'2000-01-01 00:00+03'::timestamptz + n * interval '1001.1 h'" },
    { TYPE_INTERVAL, "n * interval '1 mon -2 days 1.5 s'" },
};

static PGresult *query(PGconn *server, const char *sql)
{
    PGresult *result = PQexec(server, sql);

    ck_assert_msg(PQresultStatus(result) == PGRES_COMMAND_OK || PQresultStatus(result) == PGRES_TUPLES_OK,
                  "%.500s: %s", sql, PQerrorMessage(server));
    return result;
}

/* `layout` has one level. `rows` is a query that gives k0 and k1. */
static void compare_routing(Arena *arena, Oid type, const char *layout, const char *rows)
{
    Model *model = model_of_layout(arena, type, COLLATION_C, layout, false);
    PartitionRouter *router = partition_router_new(&model->pool, model->scan.relation, model->tree);
    PGconn *server = PQconnectdb("");
    Text sql = { .arena = arena };
    const char *line = strchr(layout, '\n');

    text_printf(&sql, "CREATE TEMP TABLE t (k0 %s, k1 %s) %.*s;", datum_type_name(type),
                datum_type_name(type), (int)(line - layout), layout);
    for (line++; *line; line = strchr(line, '\n') + 1) {
        int name = (int)strcspn(line, " ");

        text_printf(&sql, "CREATE TEMP TABLE %.*s PARTITION OF t %.*s;", name, line,
                    (int)strcspn(line + name, "\n"), line + name);
    }
    text_printf(&sql, "INSERT INTO t %s; SELECT k0, k1, tableoid::regclass FROM t", rows);

    PGresult *result = query(server, text_string(&sql));
    ck_assert_int_ge(PQntuples(result), ROWS);
    for (int i = 0; i < PQntuples(result); i++) {
        SqlValue key[2];

        for (int j = 0; j < 2; j++)
            key[j] =
                value_of_text(arena, type, PQgetisnull(result, i, j) ? "NULL" : PQgetvalue(result, i, j));
        ck_assert_msg(strcmp(partition_route(router, arena, key)->name, PQgetvalue(result, i, 2)) == 0,
                      "the %s key (%s, %s) belongs in %s", datum_type_name(type), PQgetvalue(result, i, 0),
                      PQgetvalue(result, i, 1), PQgetvalue(result, i, 2));
    }
    PQclear(result);
    PQfinish(server);
}

TEST_EACH(hashing_is_the_servers, COUNT_OF(TYPES))
{
    static const char parts[] = "a FOR VALUES WITH (MODULUS 3, REMAINDER 1)\n"
                                "b FOR VALUES WITH (MODULUS 6, REMAINDER 0)\n"
                                "c FOR VALUES WITH (MODULUS 6, REMAINDER 2)\n"
                                "d FOR VALUES WITH (MODULUS 6, REMAINDER 3)\n"
                                "e FOR VALUES WITH (MODULUS 12, REMAINDER 5)\n"
                                "f FOR VALUES WITH (MODULUS 12, REMAINDER 11)\n";
    const char *type = datum_type_name(TYPES[row].type);
    SqlValueList awkward = awkward_values(arena, TYPES[row].type);
    Text rows = { .arena = arena };

    text_printf(&rows,
                "SELECT v, lag(v, 3) OVER () FROM (SELECT (%s)::%s FROM generate_series(-%d, %d) n UNION ALL "
                "SELECT NULL",
                TYPES[row].value, type, ROWS / 2, ROWS / 2);
    for (uint32_t i = 0; i < awkward.count; i++) {
        text_append(&rows, " UNION ALL SELECT '");
        datum_format(&rows, awkward.items[i]);
        text_append(&rows, "'");
    }
    text_append(&rows, ") AS s (v)");
    compare_routing(arena, TYPES[row].type, arena_printf(arena, "PARTITION BY HASH (k0)\n%s", parts),
                    rows.bytes);
    compare_routing(arena, TYPES[row].type, arena_printf(arena, "PARTITION BY HASH (k1, k0)\n%s", parts),
                    rows.bytes);
}

TEST(ranges_of_several_columns_are_the_servers)
{
    compare_routing(
        arena, TYPE_INT4,
        "PARTITION BY RANGE (k0, k1)\n"
        "d FOR VALUES FROM (7, MAXVALUE) TO (9, MINVALUE)\n"
        "a FOR VALUES FROM (MINVALUE, MINVALUE) TO (2, 5)\n"
        "b FOR VALUES FROM (2, 5) TO (2, 9)\n"
        "c FOR VALUES FROM (3, MINVALUE) TO (6, MAXVALUE)\n"
        "e FOR VALUES FROM (12, 3) TO (MAXVALUE, MAXVALUE)\n"
        "f DEFAULT\n",
        "SELECT nullif(a, 0), nullif(b, 0) FROM generate_series(0, 19) a, generate_series(0, 19) b");
}
