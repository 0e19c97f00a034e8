"""Times loading a CSV file, beside PostgreSQL's COPY FROM of the same file. docs/performance.md has the command."""

import contextlib
import random
import statistics
import tempfile
from datetime import datetime, timedelta
from pathlib import Path

from postgres_benchmark import seconds
from serving import Server
from upstream import Postgres, Sql

ROWS = 1_000_000
COLUMNS = "id bigint, name text, city text, amount numeric, sold timestamp, due date, paid boolean"
TOTALS = "SELECT count(*), sum(amount), max(sold), count(*) FILTER (WHERE paid) FROM sales"


def make_rows() -> str:
    chance = random.Random(1)
    cities = ["Lisbon", "Zürich", '"Portland, OR"', "Osaka", ""]
    lines = []
    for number in range(ROWS):
        sold = datetime(2024, 1, 1) + timedelta(seconds=chance.randrange(30_000_000))
        lines.append(f"{number},customer {chance.randrange(100_000)},{chance.choice(cities)},"
                     f"{chance.randrange(1_000_000) / 100:.2f},{sold},{sold.date()},{chance.random() < 0.5}\n")
    return "".join(lines)


def load_in_tideline(file: Path, saved: bool) -> tuple[float, object]:
    """From the statement, which infers the types, until the rows have been counted."""
    with tempfile.TemporaryDirectory() as folder, \
            Server(Path(folder), *(["--workspace", f"{folder}/w.tideline"] if saved else [])) as server, \
            contextlib.closing(Sql(server.conninfo)) as db:
        taken = seconds(lambda: (db(f"CREATE SOURCE sales FROM FILE '{file}' FORMAT CSV WITH HEADER"),
                                 db("SELECT count(*) FROM sales")))
        return taken, db(TOTALS)


def load_in_postgres(pg: Sql, file: Path) -> tuple[float, object]:
    """Into the quickest kind of table: one with no index and no log."""
    pg(f"DROP TABLE IF EXISTS sales; CREATE UNLOGGED TABLE sales ({COLUMNS})")
    return seconds(lambda: pg(f"COPY sales FROM '{file}' (FORMAT csv, HEADER)")), pg(TOTALS)


def main() -> None:
    with contextlib.ExitStack() as stack:
        postgres = Postgres("autovacuum=off")
        stack.callback(postgres.remove)
        pg = stack.enter_context(contextlib.closing(Sql(postgres.conninfo())))
        header, rows = "id,name,city,amount,sold,due,paid\n", make_rows()
        small, large = postgres.folder / "small.csv", postgres.folder / "large.csv"
        small.write_text(header + rows)
        large.write_text(header + rows * 10)

        runs = [{"PostgreSQL, COPY FROM": load_in_postgres(pg, small),
                 "Tideline, in memory": load_in_tideline(small, False),
                 "Tideline, saved": load_in_tideline(small, True),
                 "Tideline, in memory, ten times the file": load_in_tideline(large, False)} for _ in range(3)]
        copied, in_memory, saved, _ = (totals for _, totals in runs[0].values())
        assert copied == in_memory == saved, (copied, in_memory, saved)
        print(f"{ROWS:,} rows, {small.stat().st_size / 1e6:.0f} MB; medians of {len(runs)}")
        for name in runs[0]:
            print(f"{name}: {statistics.median(run[name][0] for run in runs):.2f} s")


if __name__ == "__main__":
    main()
