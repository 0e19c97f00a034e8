"""What must hold of the watermark of any source with several partitions."""

from typing import Any, Optional

from sourcing import SourceTest

HEAD = "s (at bigint, WATERMARK FOR at AS at - 10)"


class WatermarkCases(SourceTest):
    """A subclass serves two partitions, whose records are times."""

    names: list[str]
    sent = 0

    def create(self, options: str) -> None:
        raise NotImplementedError

    def append(self, partition: int, record: bytes) -> None:
        raise NotImplementedError

    def set_reachable(self, is_reachable: bool) -> None:
        raise NotImplementedError

    def put(self, partition: int, *times: int) -> None:
        for time in times:
            self.append(partition, b"%d" % time)
        self.sent += len(times)

    def take(self, partition: int, *times: int) -> None:
        """Returns once the source has judged all that was sent."""
        self.put(partition, *times)
        self.await_count("(TABLE s UNION ALL TABLE s_late) judged", self.sent)

    def pass_time(self, interval: str) -> None:
        self.db.execute("ALTER SYSTEM SET clock = 'manual'")
        self.db.execute(f"CALL tideline.step('{interval}')")
        self.db.execute("ALTER SYSTEM SET clock = 'running'")

    def standing(self) -> tuple[Any, ...]:
        return self.rows("SELECT watermark, watermark_held_by FROM tideline.frontiers WHERE name = 's'")[0]

    def assert_stands(self, watermark: Optional[int], held_by: Optional[int]) -> None:
        self.assertEqual(self.standing(), (None if watermark is None else str(watermark),
                                           None if held_by is None else self.names[held_by]))

    def await_watermark(self, watermark: int) -> None:
        self.first_to_appear(f"SELECT * FROM s_watermark WHERE watermark >= {watermark}")

    def test_is_the_least_of_the_partitions(self) -> None:
        self.create("on_error = 'skip'")
        self.db.execute("CREATE MATERIALIZED VIEW closed AS SELECT window_start, count(*) FROM TUMBLE(s, at, 100)"
                        " GROUP BY 1 EMIT ON WINDOW CLOSE")
        self.take(0, 20, 500)
        self.assert_stands(None, held_by=1)
        self.append(1, b"not a time")
        self.take(1, 5, 60)
        self.assert_stands(50, held_by=1)
        self.assertEqual(self.rows("TABLE closed"), [])
        self.take(1, 49, 50, 900)
        self.assert_stands(490, held_by=0)
        self.assertEqual(self.column("TABLE s_late"), [49])
        self.assertEqual(self.rows("TABLE closed"), [(0, 4)])

    def test_a_backlog_is_not_late_for_the_order_in_which_partitions_are_read(self) -> None:
        self.put(0, 100, 200, 300)
        self.put(1, 110, 210)
        self.create("on_error = 'skip'")
        self.assertEqual(self.rows("SELECT count(*) FROM s"), [(5,)])
        self.assert_stands(200, held_by=1)

    def test_each_partition_keeps_its_own_across_a_crash(self) -> None:
        self.create("on_error = 'skip'")
        self.take(0, 500)
        self.take(1, 100)
        self.crash()
        self.put(1, 89, 90)
        self.start()
        self.take(1, 700)
        self.assert_stands(490, held_by=0)
        self.assertEqual(self.column("TABLE s_late"), [89])
        self.assertEqual(self.column("SELECT at FROM s ORDER BY at"), [90, 100, 500, 700])

    def test_leaves_out_a_partition_while_it_is_idle(self) -> None:
        self.create("idle_timeout = '1 hour'")
        self.take(0, 100)
        self.take(1, 50)
        self.pass_time("40 minutes")
        self.take(0, 200)
        self.assert_stands(40, held_by=1)
        self.pass_time("40 minutes")
        self.await_watermark(190)
        self.assert_stands(190, held_by=0)
        # The partition holds it back again once it has a record, but cannot lower it.
        self.take(1, 60)
        self.take(0, 300)
        self.assert_stands(190, held_by=1)
        self.assertEqual(self.column("TABLE s_late"), [60])
        self.pass_time("2 hours")
        self.await_watermark(290)
        self.assert_stands(290, held_by=None)

    def test_an_outage_makes_no_partition_idle(self) -> None:
        self.create("idle_timeout = '1 hour'")
        self.take(0, 500)
        self.take(1, 50)
        self.set_reachable(False)
        self.await_status("s", "stalled")
        self.pass_time("2 hours")
        self.set_reachable(True)
        self.await_status("s", "running")
        self.pass_time("1 minute")
        self.take(1, 60)
        self.assert_stands(50, held_by=1)
