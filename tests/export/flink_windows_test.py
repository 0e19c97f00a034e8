"""Windows and late rows over events that are out of order, on Tideline and on a real Flink."""

import csv
import os
import random
from datetime import datetime, timedelta
from typing import Any

from flink import run_on_flink
from sourcing import SourceTest

SEED = int(os.environ.get("TIDELINE_SEED", 1))
EVENTS = 3000
WATERMARK = "WATERMARK FOR moment AS moment - INTERVAL '5' SECOND"

# Each function's arguments after the column. Flink puts rows that are exactly a gap apart in one session, and
# Tideline in two, so no two events here are.
WINDOWS = {
    "tumbling": ("TUMBLE", "INTERVAL '10' SECOND"),
    "tumbling_with_offset": ("TUMBLE", "INTERVAL '7' SECOND, INTERVAL '-2' SECOND"),
    "hopping": ("HOP", "INTERVAL '3' SECOND, INTERVAL '12' SECOND"),
    "hopping_with_offset": ("HOP", "INTERVAL '5' SECOND, INTERVAL '10' SECOND, INTERVAL '1' SECOND"),
    "sessions": ("SESSION", "INTERVAL '2.950' SECOND"),
}
TOTALS = ("SELECT window_start, window_end, sensor, count(*), sum(reading), max(reading) FROM {}"
          " GROUP BY window_start, window_end, sensor")
# Flink 2.1 loses rows when it aggregates windows that have an offset. So it only assigns those, and they are added up
# here.
ASSIGNED = "SELECT window_start, window_end, sensor, 1, reading, reading + 0 FROM {}"

# Flink drops a row only once its window has closed, so it is told to set aside all that are behind the watermark.
# It passes a watermark on as soon as that has risen by more than the interval, and here that is at every rise.
FLINK_SCRIPT = """SET 'pipeline.auto-watermark-interval' = '1 ms';
CREATE TABLE events (sensor BIGINT, reading BIGINT, moment TIMESTAMP(3), {watermark})
    WITH ('connector' = 'filesystem', 'path' = 'events.csv', 'format' = 'csv');
CREATE VIEW on_time AS SELECT * FROM events
    WHERE CURRENT_WATERMARK(moment) IS NULL OR moment >= CURRENT_WATERMARK(moment);
CREATE TABLE totals (name STRING, opens TIMESTAMP(3), closes TIMESTAMP(3), sensor BIGINT, n BIGINT, total BIGINT,
    most BIGINT) WITH ('connector' = 'filesystem', 'path' = 'totals', 'format' = 'csv');
INSERT INTO totals {totals};
"""


def events_csv() -> str:
    """Times are tenths of a second. Most events are delayed by less than the watermark allows, and a few by more."""
    chance = random.Random(SEED)
    lines = []
    for number in range(EVENTS):
        tenths = 3 * number - chance.randrange(150 if chance.random() < 0.1 else 50)
        moment = datetime(2026, 1, 1) + timedelta(milliseconds=100 * tenths)
        lines.append(f"{chance.randrange(6)},{chance.randrange(1000)},{moment.isoformat(' ', 'milliseconds')}\n")
    return "".join(lines)


class FlinkWindowsTest(SourceTest):
    def totals_on_flink(self) -> dict[str, list[tuple[Any, ...]]]:
        queries = []
        for name, (function, lengths) in WINDOWS.items():
            key = " PARTITION BY sensor" if function == "SESSION" else ""
            windows = f"TABLE({function}(TABLE on_time{key}, DESCRIPTOR(moment), {lengths}))"
            query = (ASSIGNED if name.endswith("offset") else TOTALS).format(windows)
            queries.append(f"SELECT '{name}', * FROM ({query})")
        run_on_flink(FLINK_SCRIPT.format(watermark=WATERMARK, totals=" UNION ALL ".join(queries)), self.folder)
        totals: dict[str, dict[tuple[Any, ...], tuple[int, int, int]]] = {name: {} for name in WINDOWS}
        for part in (self.folder / "totals").glob("part-*"):
            for name, opens, closes, sensor, n, total, most in csv.reader(part.read_text().splitlines()):
                groups = totals[name.strip()]
                group = datetime.fromisoformat(opens), datetime.fromisoformat(closes), int(sensor)
                before = groups.get(group, (0, 0, 0))
                groups[group] = before[0] + int(n), before[1] + int(total), max(before[2], int(most))
        return {name: [group + values for group, values in groups.items()] for name, groups in totals.items()}

    def test_gives_the_same_windows(self) -> None:
        (self.folder / "events.csv").write_text(events_csv())
        with self.db.transaction():
            self.db.execute(f"CREATE SOURCE events (sensor int, reading int, moment timestamp, {WATERMARK})"
                            " FROM FILE 'events.csv' WITH (rows_per_second = 2000) FORMAT CSV WITH 3 COLUMNS")
            for name, (function, lengths) in WINDOWS.items():
                query = TOTALS.format(f"{function}(events, moment, {lengths}{', sensor' * (function == 'SESSION')})")
                self.db.execute(f"CREATE MATERIALIZED VIEW {name} AS {query}")
                self.db.execute(f"CREATE MATERIALIZED VIEW {name}_closed AS {query} EMIT ON WINDOW CLOSE")
        expected = self.totals_on_flink()
        self.await_status("events", "ended")
        self.assertGreater(self.column("SELECT count(*) FROM events_late")[0], EVENTS // 100)
        for name, rows in expected.items():
            for view in name, f"{name}_closed":
                with self.subTest(view, seed=SEED):
                    self.assertGreater(len(rows), 100)
                    self.assertEqual(sorted(self.rows(f"TABLE {view}")), sorted(rows))
