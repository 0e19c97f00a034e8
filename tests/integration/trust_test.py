"""Workspaces that travel: their relative paths, and what they may touch when someone opens them."""

import shutil
import socket
import tempfile
from pathlib import Path

from serving import RunTest
from workspace_editing import edit_workspace

PROJECT = """
    CREATE SOURCE s FROM FILE 'in.csv' WITH (tail = true) FORMAT CSV WITH HEADER;
    CREATE SINK k FROM s INTO FILE 'out.csv' KEY (n) FORMAT CSV ENVELOPE UPSERT"""
COUNT = "SELECT count(*) FROM s"


class TrustTest(RunTest):
    def setUp(self) -> None:
        super().setUp()
        self.project = self.folder / "a"
        self.project.mkdir()
        (self.project / "in.csv").write_text("n\n1\n")
        self.run_sql(PROJECT, workspace="a/w.tideline")

    def add_row(self, folder: Path) -> None:
        with (folder / "in.csv").open("a") as file:
            file.write("2\n")

    def written(self, folder: Path) -> list[str]:
        return [line.split(",")[1] for line in (folder / "out.csv").read_text().splitlines()[1:]]

    def test_a_folder_that_is_moved_keeps_its_trust_and_its_files(self) -> None:
        other_disk = Path(self.enterContext(tempfile.TemporaryDirectory(dir="/dev/shm")))
        moved = Path(shutil.move(self.project.rename(self.folder / "b"), self.folder / "c"))
        self.assertEqual(self.run_sql(COUNT, workspace="c/w.tideline"), ["count", "1"])
        moved = Path(shutil.move(moved, other_disk / "d"))
        self.add_row(moved)
        self.assertEqual(self.run_sql(COUNT, workspace=f"{moved}/w.tideline"), ["count", "2"])
        self.assertEqual(self.written(moved), ["1", "2"])

    def test_a_copy_touches_nothing_until_it_is_trusted(self) -> None:
        copy = Path(shutil.copytree(self.project, self.folder / "b"))
        self.add_row(copy)
        before = (copy / "w.tideline").read_bytes()
        said = self.complaint(COUNT, workspace="b/w.tideline")
        for phrase in f"source s reads the file '{copy}/in.csv'", f"sink k writes the file '{copy}/out.csv'", "--trust":
            self.assertIn(phrase, said)
        self.assertEqual((copy / "w.tideline").read_bytes(), before)

        self.assertEqual(self.run_sql(f"{COUNT}; SELECT DISTINCT status FROM tideline.objects", "--offline",
                                      workspace="b/w.tideline"), ["count", "1", "status", "held"])
        self.assertEqual(self.written(copy), ["1"])
        self.complaint(COUNT, workspace="b/w.tideline")

        self.assertEqual(self.run_sql(COUNT, "--trust", workspace="b/w.tideline"), ["count", "2"])
        self.assertEqual(self.run_sql(COUNT, workspace="b/w.tideline"), ["count", "2"])
        self.assertEqual(self.run_sql(COUNT, workspace="a/w.tideline"), ["count", "1"])
        self.assertEqual((self.written(self.project), self.written(copy)), (["1"], ["1", "2"]))

    def test_trust_stays_with_the_file_and_not_with_its_name(self) -> None:
        original = (self.project / "w.tideline").rename(self.project / "original.tideline")
        shutil.copy2(original, self.project / "w.tideline")
        self.complaint(COUNT, workspace="a/w.tideline")
        self.run_sql(COUNT, workspace="a/original.tideline")

    def test_another_user_has_no_trust_in_it(self) -> None:
        shutil.rmtree(self.folder / "settings")
        self.complaint(COUNT, workspace="a/w.tideline")
        self.add_row(self.project)
        self.run_sql("CALL tideline.trust()", "--offline", workspace="a/w.tideline")
        self.assertEqual(self.written(self.project), ["1", "2"])

    def test_a_definition_that_was_changed_elsewhere_is_not_trusted(self) -> None:
        edit_workspace(self.project / "w.tideline", "UPDATE definitions SET sql = replace(sql, 'out.csv', 'notes.txt')")
        said = self.complaint(COUNT, workspace="a/w.tideline")
        self.assertIn("notes.txt", said)
        self.assertNotIn("in.csv", said)

    def test_offline_holds_a_trusted_one_even_through_a_replacement(self) -> None:
        self.run_sql("""CREATE VIEW v AS SELECT n FROM s; DROP SINK k;
                        CREATE SINK k FROM v INTO FILE 'out.csv' KEY (n) WITH (overwrite = true)
                        FORMAT CSV ENVELOPE UPSERT""", workspace="a/w.tideline")
        self.run_sql("CREATE OR REPLACE VIEW v AS SELECT n + 10 AS n FROM s", "--offline", workspace="a/w.tideline")
        self.assertEqual(self.written(self.project), ["1"])
        self.run_sql("SELECT 1", workspace="a/w.tideline")
        self.assertEqual(self.written(self.project), ["1", "1", "11"])

    def test_a_read_does_not_wait_for_a_source_that_is_held(self) -> None:
        (self.project / "timed.json").write_text('{"progress": {"lower": [0], "upper": [5], "counts": []}}\n')
        self.run_sql("""CREATE SOURCE t (n int) FROM FILE 'timed.json' WITH (tail = true, epoch_ms_timeline = true)
                        FORMAT JSON ENVELOPE MATERIALIZE""", workspace="a/w.tideline")
        self.assertIn("source t is held", self.complaint("TABLE t", "--offline", workspace="a/w.tideline"))

    def test_a_copy_beside_the_original_leaves_its_file_alone(self) -> None:
        shutil.copy(self.project / "w.tideline", self.project / "copy.tideline")
        self.add_row(self.project)
        self.assertIn("this one is a copy of", self.complaint(COUNT, "--trust", workspace="a/copy.tideline"))
        self.assertEqual(self.written(self.project), ["1"])
        self.run_sql(COUNT, workspace="a/w.tideline")
        self.assertEqual(self.written(self.project), ["1", "2"])

    def test_a_copy_without_the_output_starts_its_own(self) -> None:
        copy = Path(shutil.copytree(self.project, self.folder / "b", ignore=shutil.ignore_patterns("out.csv")))
        self.add_row(copy)
        self.run_sql(COUNT, "--trust", workspace="b/w.tideline")
        self.assertEqual(sorted(self.written(copy)), ["1", "2"])

    def test_saving_adjusts_relative_paths(self) -> None:
        (self.folder / "in.csv").write_text("n\n1\n")
        (self.folder / "saved").mkdir()
        self.run_sql(f"{PROJECT}; CALL tideline.save('saved/w.tideline')", workspace=None)
        self.add_row(self.folder)
        self.assertIn("FILE '../in.csv'", self.run_sql("SHOW CREATE SOURCE s", workspace="saved/w.tideline")[1])
        self.assertEqual(self.written(self.folder), ["1", "2"])

    def test_a_copy_contacts_nobody_and_keeps_the_original_its_secrets(self) -> None:
        endpoint = self.enterContext(socket.create_server(("127.0.0.1", 0)))
        endpoint.setblocking(False)
        self.run_sql(f"""CREATE SOURCE p FROM PUBNUB SUBSCRIBE KEY 'dummy' CHANNEL 'c'
                         WITH (endpoint = 'http://127.0.0.1:{endpoint.getsockname()[1]}') FORMAT TEXT""")
        secrets = sorted((self.folder / "settings/Tideline/secrets").iterdir())
        self.assertTrue(secrets)
        try:
            while True:
                endpoint.accept()[0].close()
        except BlockingIOError:
            pass
        for flag in "--offline", "--trust":
            shutil.copy(self.file, self.folder / f"copy{flag}.tideline")
            self.complaint("SELECT 1", workspace=f"copy{flag}.tideline")
            self.run_sql("DROP SOURCE p", flag, workspace=f"copy{flag}.tideline")
            if flag == "--offline":
                self.assertRaises(BlockingIOError, endpoint.accept)
            self.assertEqual(sorted((self.folder / "settings/Tideline/secrets").iterdir()), secrets)
