"""The shop's views on a real Flink at parallelism 2, fed by the sinks that the script itself names."""

import json
import re
from collections import Counter
from datetime import date, datetime
from decimal import Decimal
from typing import Any

from flink import run_on_flink
from shop import SHOP, changes, export, results_of
from sourcing import SourceTest

# Flink has no type for the filler, which its table must then pass over in the sink's records.
DESKS = """
CREATE TABLE desks (number text, filler char(4), rent text);
INSERT INTO desks VALUES ('7', 'a', '3,5'), (' +12 ', NULL, ' -0,125 '), ('7', 'b', '3,5'), ('8', 'd', '1,5e2'),
    ('9', 'e', NULL), ('10', 'f', '+,005'), ('Total', 'c', '156,875');
CREATE MATERIALIZED VIEW numbered_desks AS
    SELECT number::int, replace(rent, ',', '.')::numeric(8, 2) AS rent, replace(rent, '5', number) AS mixed
    FROM desks WHERE number <> 'Total';
"""


def as_flink_writes(value: object) -> object:
    return value.isoformat() if isinstance(value, date) else value


def normal(value: object) -> object:
    is_timestamp = isinstance(value, str) and re.fullmatch(r"\d{4}-\d\d-\d\dT.*", value)
    return datetime.fromisoformat(str(value)).isoformat() if is_timestamp else value


class FlinkTest(SourceTest):
    def net_rows(self, view: str) -> dict[tuple[Any, ...], int]:
        rows: Counter[tuple[Any, ...]] = Counter()
        for part in (self.folder / "results" / view).glob("part-*"):
            for line in part.read_text().splitlines():
                change = json.loads(line, parse_float=Decimal)
                rows[tuple(map(normal, (change["after"] or change["before"]).values()))] += 1 if change["after"] else -1
        return {row: count for row, count in rows.items() if count != 0}

    def test_gives_the_same_rows(self) -> None:
        self.db.execute(SHOP + DESKS)
        exported = export(self.rows, "flink")
        self.assertEqual(exported.left_out, {})
        (self.folder / "changes").mkdir()
        for sink in re.findall(r"-- In Tideline: (.*);", exported.script):
            self.db.execute(sink.replace("'changes/", f"'{self.folder}/changes/"))
        for change in changes():
            self.db.execute(change)
            self.db.execute("CALL tideline.flush()")
        self.assertIn('"op":"d"', (self.folder / "changes/orders.json").read_text())

        run_on_flink(exported.script, self.folder)
        for view in results_of(SHOP + DESKS):
            with self.subTest(view):
                rows = Counter(tuple(map(as_flink_writes, row)) for row in self.rows(f"TABLE {view}"))
                self.assertTrue(rows)
                self.assertEqual(self.net_rows(view), dict(rows))
