"""S3 sources, against MinIO, which checks every signature."""

import gzip
import os
from typing import Iterable

from services import CREDENTIALS, KEY, SECRET, Minio, is_signed
from serving import comes_to, refusal
from sourcing import FakeHttp, Request, SourceTest


class S3Test(SourceTest):
    minio: Minio

    @classmethod
    def setUpClass(cls) -> None:
        cls.minio = Minio(cls)

    def setUp(self) -> None:
        super().setUp()
        self.bucket = f"b{os.urandom(8).hex()}"
        self.request("PUT", "")

    def request(self, method: str, key: str, body: bytes = b"") -> None:
        self.minio.request(method, f"/{self.bucket}/{key}", body)

    def statement(self, head: str, glob: str, decoding: str, *options: str) -> str:
        listed = ", ".join([f"endpoint = 'http://{self.minio.address}'", "poll_interval = '50ms'", *options])
        return (f"CREATE SOURCE {head} FROM S3 DISCOVER OBJECTS MATCHING '{glob}' USING BUCKET SCAN '{self.bucket}'"
                f" WITH ({listed}) FORMAT {decoding}")

    def test_lists_past_a_page_and_reads_each_object_once(self) -> None:
        for n in range(1010):
            self.request("PUT", f"n/{n}", b"%d" % n)
        self.db.execute(self.statement("s (n int)", "n/*", "TEXT", CREDENTIALS))
        self.assertEqual(self.column("SELECT count(*) FROM s"), [1010])
        self.assert_hidden(SECRET)
        self.crash()
        self.request("PUT", "n/!early", b"1010")
        self.start()
        self.await_count("s", 1011)
        self.assertEqual(self.column("SELECT n FROM s ORDER BY n"), list(range(1011)))

    def test_globs_and_odd_names(self) -> None:
        keys = ["a b+c/é&=%20?#.txt", "x/1.csv", "x/y/2.csv", "x/3.json", "4.csv", "x/[5].txt"]
        for key in keys:
            self.request("PUT", key, key.encode())
        self.request("PUT", "x/empty/")
        for glob, chosen in [("**", range(6)), ("a b+c/é*", [0]), ("x/*.csv", [1]), ("**/*.csv", [1, 2, 4]),
                             ("x/?.{csv,json}", [1, 3]), ("x/[!1].*", [3]), ("x/\\[5].txt", [5]), ("none", [])]:
            self.db.execute(self.statement("s", glob, "TEXT", CREDENTIALS))
            self.assertCountEqual(self.column("SELECT text FROM s"), [keys[i] for i in chosen], glob)
            self.db.execute("DROP SOURCE s")
        with refusal("not a valid glob"):
            self.db.execute(self.statement("s", "x/{a", "TEXT", CREDENTIALS))

    def test_csv_in_gzip_and_in_several_ranges(self) -> None:
        with refusal("no object matches"):
            self.db.execute(self.statement("s", "*", "CSV WITH HEADER", CREDENTIALS))
        self.request("PUT", "a.gz", gzip.compress(b"id;note\n0;packed\n"))
        self.request("PUT", "b", b"id;note\n" + b"".join(b"%d;%b\n" % (n, b"x" * 5000) for n in range(1, 1001)))
        self.db.execute(self.statement("s", "*", "CSV WITH HEADER", CREDENTIALS))
        self.assertEqual(self.rows("SELECT sum(id), sum(length(note)) FROM s"), [(500_500, 5_000_006)])
        self.request("PUT", "c", b"note;id\n1;2\n")
        self.await_error("s", 'object "c": ', 'column "id" is declared where the header has "note"')

    def test_a_replaced_or_removed_object_brings_the_difference_at_one_time(self) -> None:
        self.request("PUT", "a", b"1\n2\n")
        self.request("PUT", "b", b"3\n")
        self.db.execute(self.statement("s (n int)", "*", "TEXT", CREDENTIALS))
        with self.db.transaction():
            self.db.execute("DECLARE c CURSOR FOR SUBSCRIBE s")
            self.assertEqual(len(self.rows("FETCH ALL c")), 3)
            self.request("PUT", "a", b"1\n4\n")
            changes = self.rows("FETCH ALL c")
        self.assertEqual(sorted(changes), [(changes[0][0], -1, 2), (changes[0][0], 1, 4)])
        self.request("PUT", "c", b"five\n")
        self.await_error("s", 'object "c", line 1')
        self.crash()
        self.request("PUT", "c", b"5\n")
        self.request("DELETE", "b")
        self.start()
        self.await_status("s", "running")
        self.assertEqual(self.column("SELECT n FROM s ORDER BY n"), [1, 4, 5])

    def test_a_nonvolatile_object_must_stay(self) -> None:
        self.request("PUT", "a", b"1")
        self.db.execute(self.statement("promised", "*", "TEXT", CREDENTIALS, "volatility = 'nonvolatile'"))
        self.db.execute(self.statement("plain", "*", "TEXT", CREDENTIALS))
        self.assertEqual(self.column("SELECT count(*) FROM promised, plain"), [1])
        self.request("PUT", "a", b"2")
        self.await_error("promised", 'declared nonvolatile, but object "a" was replaced')
        self.first_to_appear("SELECT 1 FROM plain WHERE text = '2'")
        self.request("PUT", "a", b"1")
        self.await_status("promised", "running")
        self.assertEqual(self.column("SELECT text FROM promised"), ["1"])

    def test_stalls_until_it_has_good_credentials(self) -> None:
        self.request("PUT", "a", b"1")
        self.db.execute(self.statement("wrong", "*", "TEXT", CREDENTIALS.replace(SECRET, "another-dummy")))
        self.assertIn("SignatureDoesNotMatch", self.await_status("wrong", "stalled"))
        self.db.execute(self.statement("s", "*", "TEXT"))
        self.assertIn("no AWS credentials", self.await_status("s", "stalled"))
        (self.folder / "credentials").write_text(
            f"[other]\naws_access_key_id = x\n[default]\naws_access_key_id = {KEY}\naws_secret_access_key={SECRET}\n")
        self.assertEqual(self.column("SELECT text FROM s"), ["1"])


def listing(keys: Iterable[str]) -> tuple[int, bytes]:
    """Of objects that each hold one byte."""
    entries = "".join(f"<Contents><Key>{key}</Key><ETag>e</ETag><Size>1</Size></Contents>" for key in keys)
    return 200, f"<ListBucketResult>{entries}</ListBucketResult>".encode()


class FakeS3Test(SourceTest):
    """MinIO has no archive, no regions and no keys with `..` for a part, so a fake gives S3's answers."""

    def create(self, head: str, server: FakeHttp, options: str = "") -> None:
        self.db.execute(f"CREATE SOURCE {head} FROM S3 DISCOVER OBJECTS USING BUCKET SCAN 'b' WITH (endpoint ="
                        f" '{server.url}', poll_interval = '50ms', {CREDENTIALS}{options}) FORMAT CSV WITH 1 COLUMNS")

    def test_an_archived_object_holds_up_no_other(self) -> None:
        archived = {"1"}

        def answer(request: Request) -> tuple[int, bytes]:
            key = request.path.removeprefix("/b/")
            if key.startswith("?"):
                return listing("12")
            return (403, b"<Error><Code>InvalidObjectState</Code></Error>") if key in archived else (206, key.encode())

        server = self.enterContext(FakeHttp(answer))
        self.create("strict (n)", server)
        self.create("lenient (n)", server, ", on_error = 'skip'")
        with refusal('object "1"', "archived"):
            self.db.execute("TABLE strict")
        self.assertEqual(self.column("TABLE lenient"), [2])
        self.crash()
        archived.clear()
        self.start()
        self.await_status("strict", "running")
        for source in "strict", "lenient":
            self.assertEqual(comes_to(lambda: self.column(f"TABLE {source} ORDER BY n"), [1, 2]), [1, 2])

    def test_the_dots_in_a_key_are_sent_and_signed_as_they_are(self) -> None:
        keys = ["a", "./a", "x/../a", "../a", "x/.", "x/.."]

        def answer(request: Request) -> tuple[int, bytes]:
            key = request.path.removeprefix("/b/")
            if key.startswith("?"):
                return listing(keys)
            if not is_signed(request, "s3"):
                return 403, b"<Error><Code>SignatureDoesNotMatch</Code></Error>"
            return 206, b"%d" % keys.index(key)

        self.create("s (n)", self.enterContext(FakeHttp(answer)))
        self.assertEqual(self.column("TABLE s ORDER BY n"), list(range(len(keys))))

    def test_a_redirect_names_the_region(self) -> None:
        server = self.enterContext(FakeHttp(lambda _: (301, b"<Error><Code>PermanentRedirect</Code></Error>"),
                                            {"X-Amz-Bucket-Region": "eu-west-2"}))
        self.create("s (n int)", server)
        self.assertIn("WITH (region = 'eu-west-2')", self.await_status("s", "stalled"))
