"""A connection to the server that PGHOST names, through libpq."""
import ctypes
import ctypes.util
import os
from contextlib import contextmanager
from pathlib import Path

SHARED = Path(os.environ.get("MINKE_SHARED", Path(__file__).resolve().parents[3] / "shared"))

libpq = ctypes.CDLL(ctypes.util.find_library("pq"))
NOTICE_PROCESSOR = ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_char_p)
COMMAND_OK, TUPLES_OK = 1, 2


def declare(name, result, *arguments):
    function = getattr(libpq, name)
    function.restype, function.argtypes = result, arguments
    return function


pointer, text, number = ctypes.c_void_p, ctypes.c_char_p, ctypes.c_int
connect = declare("PQconnectdb", pointer, text)
finish = declare("PQfinish", None, pointer)
on_notice = declare("PQsetNoticeProcessor", pointer, pointer, NOTICE_PROCESSOR, pointer)
execute = declare("PQexec", pointer, pointer, text)
last_error = declare("PQerrorMessage", text, pointer)
status = declare("PQresultStatus", number, pointer)
row_count = declare("PQntuples", number, pointer)
column_count = declare("PQnfields", number, pointer)
is_null = declare("PQgetisnull", number, pointer, number, number)
value = declare("PQgetvalue", text, pointer, number, number)
clear = declare("PQclear", None, pointer)


class SqlError(Exception):
    pass


def literal(string):
    return "'" + string.replace("'", "''") + "'"


def in_any_order(rows):
    return sorted(rows, key=repr)


class Session:
    """Unless told otherwise, a statement that Minke cannot plan is an error."""

    def __init__(self, database="postgres", fallback="error"):
        self.connection = connect(f"dbname={database}".encode())
        self.notices = []
        self.processor = NOTICE_PROCESSOR(lambda _, message: self.notices.append(message.decode()))
        on_notice(self.connection, self.processor, None)
        self.run(f"SET minke.fallback = {fallback}")

    def close(self):
        finish(self.connection)

    def run(self, sql):
        """The last statement's rows, as tuples of text or None."""
        result = execute(self.connection, sql.encode())
        try:
            if status(result) not in (COMMAND_OK, TUPLES_OK):
                raise SqlError(last_error(self.connection).decode().strip())
            columns = range(column_count(result))
            return [tuple(None if is_null(result, row, column) else value(result, row, column).decode()
                          for column in columns) for row in range(row_count(result))]
        finally:
            clear(result)

    def one(self, sql):
        return self.run(sql)[0][0]

    def explain(self, sql, options="COSTS OFF"):
        return "\n".join(line for line, in self.run(f"EXPLAIN ({options}) {sql}"))

    @contextmanager
    def setting(self, name, new):
        old = self.one(f"SHOW {name}")
        self.run(f"SET {name} = {literal(new)}")
        try:
            yield
        finally:
            self.run(f"SET {name} = {literal(old)}")

    def without_minke(self, sql):
        with self.setting("minke.enable", "off"):
            return self.run(sql)
